//! Roughly how many instructions CBMC makes of a statement, and where its checks are among them.

use crate::model::property::Property;
use crate::source::c::known_functions;
use crate::source::{
    Body, FunctionId, LinkedCall, Program, Risk, RiskyOperation, StatementKind, Target, is_constant,
};

/// CBMC checks a pointer in six ways, and an argument of `free` in as many.
const POINTER_CHECKS: i64 = 6;
/// A local pointer gets fewer where its origin is known.
const LOCAL_POINTER_CHECKS: i64 = 2;
/// An index into an array has an upper bound, and a lower one if it is signed.
const BOUNDS_CHECKS: i64 = 2;
/// A check that was made this few operations or statements earlier may be dropped.
const MEMORY: usize = 8;

/// Which checks CBMC was told to add.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AssumedOptions {
    pub pointer: bool,
    pub overflow: bool,
}

/// The least and the most instructions that a piece of code may have.
#[derive(Clone, Copy, Default)]
pub struct Size(pub i64, pub i64);

/// A statement's instructions, on either side of the first one that a witness can show.
pub struct Layout {
    pub before: Size,
    pub after: Size,
    pub hazards: Vec<Hazard>,
}

/// Checks that can fail.
pub struct Hazard {
    pub family: Property,
    /// How many lines into the statement they are.
    pub row: u32,
    /// Where they are, counted from the instruction that a witness can show.
    pub extent: Size,
}

impl Size {
    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    pub fn negated(self) -> Self {
        Self(-self.1, -self.0)
    }

    /// How far `count` is from the likeliest size, in percent of the uncertainty. Most code is
    /// nearer to its least size than to its most.
    pub fn deviation(self, count: i64) -> i64 {
        100 * (3 * count - 2 * self.0 - self.1).abs() / (2 * (self.1 - self.0) + 6)
    }

    pub fn missed_by(self, count: i64) -> i64 {
        (self.0 - count).max(count - self.1).max(0)
    }
}

struct Estimate<'p> {
    program: &'p Program,
    body: &'p Body,
    function: FunctionId,
    index: u32,
    checks: AssumedOptions,
}

impl Layout {
    pub fn of(program: &Program, function: FunctionId, index: u32, checks: AssumedOptions) -> Self {
        Estimate { program, body: program.body(function), function, index, checks }.layout()
    }
}

impl Estimate<'_> {
    fn layout(&self) -> Layout {
        let statement = self.body.statement(self.index);
        let linked = self.program.linked(self.function, self.index);
        let calls = linked.calls.iter().filter(|call| call.target != Target::Macro).count() as i64;
        let steps = calls + i64::from(statement.evaluation.inner_updates);
        // Calls and inner updates each need a variable, which is declared, set and dropped. So do
        // the tests around them.
        let tests = if steps > 0 { i64::from(linked.effects.tests) } else { 0 };
        let further = 2 * (statement.evaluation.callees.len() as i64 - 1).max(0);
        let temporaries = Size(if self.uses_macro() { 0 } else { further }, 3 * (steps + tests));
        // Late checks come before the variables are dropped.
        let until_late = Size(temporaries.0, temporaries.1 - calls - 2);

        let operations = statement.evaluation.operations.iter().enumerate();
        let (early, late): (Vec<_>, Vec<_>) = operations
            .map(|(number, operation)| (operation, self.checks_of(number, operation)))
            .partition(|placed| placed.0.is_early || steps == 0);
        let mut hazards = Vec::new();
        let mut before = Size::default();
        for (operation, size) in early.into_iter().rev() {
            let extent = Size(-before.1 - size.1.max(1), -before.0 - 1);
            hazards.push(Hazard::of(operation, extent));
            before = before.plus(size);
        }
        hazards.reverse();
        let mut after = Size::default();
        for (operation, size) in late {
            let extent = Size(after.0 + 1, after.1 + size.1.max(1)).plus(until_late);
            hazards.push(Hazard::of(operation, extent));
            after = after.plus(size);
        }

        let unseen = self.unseen_checks(before.plus(after));
        if steps > 1 || tests > 0 || unseen.1 > 0 {
            // The order of these instructions is not known.
            let early_checks = before.1;
            let all = before.plus(after).plus(unseen);
            (before, after) = match steps {
                0 => (all, after),
                _ if self.frees() => (all, Size::default()),
                _ => (Size(0, before.1 + unseen.1), Size(after.0, all.1)),
            };
            let extent = Size(-before.1, after.1 + temporaries.1);
            for hazard in &mut hazards {
                let is_late = hazard.extent.0 > 0 && unseen.1 == 0;
                hazard.extent =
                    if is_late { hazard.extent.plus(Size(0, early_checks)) } else { extent };
            }
        }
        Layout { before, after: after.plus(temporaries).plus(self.own_size()), hazards }
    }

    fn own_size(&self) -> Size {
        let variables = (self.body.locals.len() - self.body.parameters) as i64;
        match self.body.statement(self.index).kind {
            StatementKind::Entry => Size(0, variables),
            _ if is_out_of_order(self.body, self.index) => Size(0, 1),
            StatementKind::Jump => Size(0, 2),
            StatementKind::Return => Size(1, 2 + variables),
            StatementKind::Condition | StatementKind::Plain => Size(1, 2),
            StatementKind::Exit => Size(1, 1),
        }
    }

    fn has_call(&self, wanted: impl Fn(&LinkedCall) -> bool) -> bool {
        self.program.linked(self.function, self.index).calls.iter().any(wanted)
    }

    fn frees(&self) -> bool {
        self.has_call(|call| known_functions::frees(&call.name))
    }

    fn uses_macro(&self) -> bool {
        self.has_call(|call| call.target == Target::Macro)
    }

    /// What macros and the C library add to the `written` checks, which they may repeat or drop.
    fn unseen_checks(&self, written: Size) -> Size {
        let linked = self.program.linked(self.function, self.index);
        let own = self.body.statement(self.index).evaluation.effects;
        let pointer = i64::from(self.checks.pointer) * POINTER_CHECKS;
        let in_macros = i64::from(linked.effects.dereferences - own.dereferences) * pointer
            + i64::from(linked.effects.calculations - own.calculations)
                * i64::from(self.checks.overflow);
        if self.frees() || self.has_call(|call| known_functions::accesses_memory(&call.name)) {
            Size(0, (1 + written.1 + in_macros) * POINTER_CHECKS + 1)
        } else if self.uses_macro() {
            Size(-written.0, written.1 + in_macros)
        } else {
            Size::default()
        }
    }

    fn checks_of(&self, number: usize, operation: &RiskyOperation) -> Size {
        let Risk::Access { operand, part, is_index } = &operation.kind else {
            return Size(0, i64::from(self.checks.overflow));
        };
        let is_local = self.body.locals[self.body.parameters..].contains(operand);
        let size = match if *is_index { self.is_array(operand) } else { Some(false) } {
            _ if !self.checks.pointer => Size::default(),
            Some(true) if is_constant(part) => Size(0, 1),
            Some(true) => Size(1, BOUNDS_CHECKS),
            Some(false) if is_local => Size(LOCAL_POINTER_CHECKS, POINTER_CHECKS),
            Some(false) => Size(POINTER_CHECKS, POINTER_CHECKS),
            None => Size(0, POINTER_CHECKS),
        };
        let is_same = |other: &RiskyOperation| other.kind == operation.kind;
        let evaluation = &self.body.statement(self.index).evaluation;
        let is_repeated = evaluation.operations[..number].iter().rev().take(MEMORY).any(is_same);
        let earlier = (0..self.index).rev().take(MEMORY).map(|index| self.body.statement(index));
        let mut since_a_call = earlier
            .map(|statement| &statement.evaluation)
            .take_while(|evaluation| evaluation.callees.is_empty());
        if is_repeated && evaluation.effects.tests == 0 && evaluation.callees.is_empty() {
            Size::default()
        } else if is_repeated
            || since_a_call.any(|evaluation| evaluation.operations.iter().take(MEMORY).any(is_same))
        {
            Size(0, size.1)
        } else {
            size
        }
    }

    fn is_array(&self, operand: &str) -> Option<bool> {
        if self.body.locals.iter().any(|local| local == operand) {
            return Some(self.body.arrays.iter().any(|array| array == operand));
        }
        self.program.is_array(operand.rsplit(['.', '>']).next()?)
    }
}

impl Hazard {
    fn of(operation: &RiskyOperation, extent: Size) -> Self {
        let family = match operation.kind {
            Risk::Calculation => Property::NoOverflow,
            Risk::Access { .. } => Property::ValidMemsafety,
        };
        Self { family, row: operation.row, extent }
    }
}

/// The tests of a `switch` come before all its cases, and the update of a `for` after its body.
pub fn is_out_of_order(body: &Body, index: u32) -> bool {
    let statement = body.statement(index);
    let is_update = statement
        .next
        .iter()
        .any(|next| next.0 + 1 == index && statement.guard != Some((next.0, true)));
    statement.text.starts_with("case ") || is_update && statement.kind == StatementKind::Plain
}
