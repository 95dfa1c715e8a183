//! Which variable CBMC means by a name.

use super::address::WrittenAddress;
use super::literal::{UpdatedPart, plain};
use super::{Assignment, Recorder, is_block};
use crate::model::trace::memory::{ObjectId, ObjectKind, PartId, Time};
use crate::model::value::Literal;
use crate::read::cbmc::check::Location;
use crate::read::cbmc::places::Places;
use crate::source::c::access::{self, AccessKind};
use crate::source::c::operators;
use crate::source::c::scopes::Declaration;
use crate::source::c::tokens;

impl<'a> Recorder<'a> {
    pub(super) fn assign_variable(
        &mut self,
        assignment: &Assignment<'_, 'a>,
        places: &mut Places<'_>,
    ) {
        let (event, root) = (assignment.event, assignment.target.root);
        let is_in_library = event.location.is_built_in();
        let declaration = places.declaration(root, &event.location);
        if declaration.as_ref().is_some_and(|declaration| declaration.is_static)
            && self.view().variable(root).is_none()
        {
            return self.initialize(assignment, places);
        }
        // A thread's declarations may come after its first use of the variable.
        if event.is_hidden && event.thread != 0 {
            return;
        }
        let owners = self.owners(assignment, places);
        if !is_in_library && self.declares(assignment, declaration.as_ref(), &owners, places) {
            return self.declare(assignment, declaration, places);
        }
        // A hidden step of the library may as well declare one of its own variables.
        let is_unclear = is_in_library
            && event.is_hidden
            && assignment.is_whole()
            && assignment.symbol.is_empty();
        match owners[..] {
            [owner] if !is_unclear => {
                let is_chosen = !is_in_library && self.is_given_freely(assignment, places);
                let part = self.store(owner, assignment, is_chosen, places);
                self.note(assignment, part);
            }
            _ => {
                for owner in owners {
                    let part = self.part_at(owner, &assignment.target.path).0;
                    self.memory.forget_before(part, Time::MAX);
                }
            }
        }
    }

    /// CBMC writes a declaration as an assignment of any value, and hides it if an initializer
    /// follows.
    fn declares(
        &self,
        assignment: &Assignment<'_, 'a>,
        declaration: Option<&Declaration>,
        owners: &[ObjectId],
        places: &mut Places<'_>,
    ) -> bool {
        let (event, root) = (assignment.event, assignment.target.root);
        let is_hidden_whole = event.is_hidden && assignment.is_whole();
        let Some(declaration) = declaration.filter(|declaration| !declaration.is_static) else {
            let is_named = places
                .words_at(&event.location)
                .is_some_and(|words| words.iter().any(|word| word == root));
            return owners.is_empty()
                || is_hidden_whole && !is_named && !self.is_own_symbol(assignment);
        };
        let mut variables = self.stack().last().into_iter().flat_map(|frame| &frame.variables);
        let earlier = variables.rfind(|variable| {
            let traits = &self.traits[**variable];
            traits.name == root && traits.declaration.as_ref() == Some(declaration)
        });
        // In `int n; n = 5;` the second step assigns, and in a loop's next round it declares again.
        let is_next_round = |earlier: &ObjectId| {
            assignment.is_whole()
                && !declaration.has_initializer
                && self.memory.objects[*earlier].born <= self.line_since
        };
        is_hidden_whole || earlier.is_none_or(is_next_round)
    }

    fn is_own_symbol(&self, assignment: &Assignment<'_, 'a>) -> bool {
        let mut variables = self.stack().last().into_iter().flat_map(|frame| &frame.variables);
        !assignment.symbol.is_empty()
            && variables.any(|variable| {
                let traits = &self.traits[*variable];
                traits.symbol == assignment.symbol && traits.origin.1 != self.line.1
            })
    }

    fn declare(
        &mut self,
        assignment: &Assignment<'_, 'a>,
        declaration: Option<Declaration>,
        places: &mut Places<'_>,
    ) {
        let (event, root) = (assignment.event, assignment.target.root);
        let origin = super::origin_of(&event.location);
        self.end_variables(|traits| traits.name == root && traits.origin == origin);
        let is_set = match &declaration {
            Some(declaration) => declaration.has_initializer,
            None => {
                self.memory.has_references
                    || !assignment.is_whole()
                    || self.assigns_by_name(assignment, places)
            }
        };
        let variable = self.add_variable(ObjectKind::Variable, root, assignment);
        self.memory.objects[variable].has_unclear_scope =
            declaration.as_ref().is_none_or(|declaration| declaration.shares_last_line);
        self.traits[variable].declaration = declaration;
        if event.is_hidden || event.location.line.is_none() {
            self.add_members(self.memory.objects[variable].whole, assignment.value);
        } else {
            let is_chosen = !is_set || self.is_given_freely(assignment, places);
            let part = self.store(variable, assignment, is_chosen, places);
            self.memory.note_assignment(part);
        }
    }

    fn assigns_by_name(&self, assignment: &Assignment<'_, 'a>, places: &mut Places<'_>) -> bool {
        let words = places.words_at(&assignment.event.location).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        access::accesses(&words).iter().any(|access| {
            matches!(access.usage, AccessKind::Written | AccessKind::Updated)
                && access.words.iter().find(|word| **word != "*") == Some(&assignment.target.root)
        })
    }

    /// Whether the value comes straight from a function without a body, as in `n = nondet_int()`.
    fn is_given_freely(
        &mut self,
        assignment: &Assignment<'_, 'a>,
        places: &mut Places<'_>,
    ) -> bool {
        let words = places.words_at(&assignment.event.location);
        let words: Vec<&str> =
            words.iter().flat_map(|words| words.iter()).map(String::as_str).collect();
        let is_call = |at: &usize| {
            matches!(words[*at..], ["=", function, "(", ")", ..] if function.contains("nondet") && !self.functions_with_body.contains(function))
                && matches!(words.get(at + 4), None | Some(&(";" | ",")))
        };
        let mut assignments =
            (0..words.len()).filter(|at| operators::is_assignment(words[*at])).peekable();
        let is_all_free = assignments.peek().is_some() && assignments.all(|at| is_call(&at));
        let result = self.chosen_result.take();
        is_all_free
            || result
                .is_some_and(|result| result == Literal::Missing || result == *assignment.value)
    }

    /// A log shows an argument as an assignment on the line of the call.
    pub(super) fn is_argument_in_log(
        &self,
        assignment: &Assignment<'_, 'a>,
        places: &mut Places<'_>,
    ) -> bool {
        let (location, root) = (&assignment.event.location, assignment.target.root);
        let Some(words) = places.words_at(location) else { return root == "malloc_size" };
        let has_call =
            words.windows(2).any(|pair| pair[1] == "(" && tokens::is_identifier(&pair[0]));
        has_call
            && !location.function.is_empty()
            && places.declaration(root, location).is_none()
            && !self.assigns_by_name(assignment, places)
            && !self
                .targets(location, places)
                .into_iter()
                .flatten()
                .any(|target| self.traits[target].name == root)
    }

    /// The variables that the assignment may write.
    fn owners(&self, assignment: &Assignment<'_, 'a>, places: &mut Places<'_>) -> Vec<ObjectId> {
        let (location, root) = (&assignment.event.location, assignment.target.root);
        let namesakes = self.alive.get(root).into_iter().flatten().copied();
        let mut owners: Vec<ObjectId> =
            namesakes.filter(|object| self.fits(*object, assignment)).collect();
        owners.retain(|owner| !self.memory.is_internal(&self.memory.objects[*owner]));
        let named = if location.is_built_in() { Vec::new() } else { self.meanings(root) };
        let is_certain = !assignment.symbol.is_empty() || !assignment.is_whole();
        if let [owner] = owners[..]
            && (is_certain || named.contains(&owner))
        {
            return owners;
        }
        let targets =
            if location.is_built_in() { vec![None] } else { self.targets(location, places) };
        let is_possible = |owner: &ObjectId| {
            targets.contains(&Some(*owner))
                || targets.contains(&None) && self.traits[*owner].is_shared
                || targets.is_empty() && (named.contains(owner) || self.traits[*owner].is_shared)
                || named.len() > 1 && named.contains(owner)
        };
        let possible: Vec<ObjectId> = owners.iter().copied().filter(is_possible).collect();
        // A macro may write a variable that the statement does not show.
        if possible.is_empty() && !location.is_built_in() {
            owners.retain(|owner| is_certain || named.contains(owner) || targets.contains(&None));
            return owners;
        }
        possible
    }

    /// What a name may mean in the running function.
    fn meanings(&self, name: &str) -> Vec<ObjectId> {
        let view = self.view();
        if let Some(variable) = view.variable(name) {
            return vec![variable];
        }
        let namesakes = self.alive.get(name).into_iter().flatten().copied();
        namesakes
            .filter(|object| {
                self.memory.objects[*object].call.is_none_or(|call| Some(call) == view.call)
            })
            .collect()
    }

    /// The objects that the statement writes, with `None` for one behind a pointer that cannot be
    /// followed. Empty if the sources do not say.
    fn targets(&self, location: &Location<'_>, places: &mut Places<'_>) -> Vec<Option<ObjectId>> {
        let words = places.words_at(location).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut written = access::accesses(&words);
        written.retain(|access| matches!(access.usage, AccessKind::Written | AccessKind::Updated));
        let view = self.view();
        let mut targets = Vec::new();
        for access in &written {
            let located =
                access::locate(view, access.words).map(|part| self.memory.parts[part].object);
            let is_direct = !access.words.iter().any(|word| matches!(*word, "*" | "->" | "["));
            if located.is_some() || !is_direct {
                targets.push(located);
            }
            if located.is_none() {
                targets.extend(self.meanings(access.words[0]).into_iter().map(Some));
            }
        }
        if written.len() < words.iter().filter(|word| operators::is_assignment(word)).count() {
            // The target is too intricate to follow, so it may be anything that the statement names.
            targets.push(None);
            targets.extend(words.iter().flat_map(|word| self.meanings(word)).map(Some));
        }
        targets
    }

    /// A pointer has no fields, and is given no number.
    fn fits(&self, object: ObjectId, assignment: &Assignment<'_, 'a>) -> bool {
        let traits = &self.traits[object];
        if !traits.symbol.is_empty() && !assignment.symbol.is_empty() {
            return traits.symbol == assignment.symbol;
        }
        let whole = &self.memory.parts[self.memory.objects[object].whole];
        let is_scalar = traits.is_pointer.is_some();
        match (&assignment.target.path[..], assignment.value) {
            _ if assignment.target.extent != UpdatedPart::Whole => true,
            ([], Literal::Scalar(_)) if !assignment.target.is_cast => {
                whole.members.is_empty()
                    && traits
                        .is_pointer
                        .zip(is_pointer(assignment))
                        .is_none_or(|(was, is)| was == is)
            }
            ([], Literal::Missing) => traits.is_pointer != Some(false) || assignment.target.is_cast,
            ([], Literal::Scalar(_)) => true,
            _ => !is_scalar,
        }
    }

    /// The object that an address is in.
    pub(super) fn object_at(
        &mut self,
        address: &WrittenAddress<'_>,
        pointer: PartId,
        location: &Location<'_>,
        places: &mut Places<'_>,
    ) -> Option<ObjectId> {
        let mut namesakes = self.alive.get(address.root).cloned().unwrap_or_default();
        if is_block(address.root) {
            return Some(namesakes.pop().unwrap_or_else(|| self.add_block(address.root, None)));
        }
        let is_local = !address.instance.is_empty();
        namesakes.retain(|object| self.memory.objects[*object].call.is_some() == is_local);
        // After `f(&q)`, the parameter `q` does not point to itself.
        namesakes.retain(|object| self.memory.objects[*object].whole != pointer);
        let instance = format!("{}{}", address.root, address.instance);
        let earlier = self.instances.get(&instance).cloned().unwrap_or_default();
        // Two functions may each have a `count!0@1`. It is one that was pointed to before, or one
        // whose address this statement takes.
        let mut possible: Vec<ObjectId> =
            namesakes.iter().copied().filter(|object| earlier.contains(object)).collect();
        if namesakes.len() + earlier.len() > 2 * possible.len() || possible.len() > 1 {
            let taken = self.addresses_taken(location, places);
            let fresh = namesakes
                .iter()
                .filter(|object| taken.contains(object) && !earlier.contains(object));
            possible.extend(fresh);
        }
        if possible.is_empty() && earlier.is_empty() {
            possible = namesakes;
        }
        for object in &possible {
            self.traits[*object].is_shared = true;
        }
        let [object] = possible[..] else { return None };
        let known = self.instances.entry(instance).or_default();
        if !known.contains(&object) {
            known.push(object);
        }
        Some(object)
    }

    /// The variables whose addresses the statement may take.
    pub(super) fn addresses_taken(
        &self,
        location: &Location<'_>,
        places: &mut Places<'_>,
    ) -> Vec<ObjectId> {
        if location.is_built_in() {
            return Vec::new();
        }
        let Some(words) = places.words_at(location) else {
            let call = self.view().call;
            let frame = self.stack().iter().find(|frame| Some(frame.call) == call);
            return frame.map(|frame| frame.variables.clone()).unwrap_or_default();
        };
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut taken = Vec::new();
        for access in access::accesses(&words) {
            let is_through_pointer = access.words.len() > 1;
            let is_taken = |variable: &ObjectId| {
                self.traits[*variable].is_pointer.is_none()
                    || access.usage == AccessKind::AddressTaken && !is_through_pointer
            };
            taken.extend(self.meanings(access.words[0]).into_iter().filter(is_taken));
        }
        taken
    }
}

/// Whether a scalar is a pointer. `None` for an array or a structure, and where nothing tells.
pub(super) fn is_pointer(assignment: &Assignment<'_, '_>) -> Option<bool> {
    let text = plain(assignment.value.scalar()?);
    let is_number = !text.starts_with(['&', '(', '"'])
        && text.starts_with(|first: char| !first.is_alphabetic());
    match text {
        _ if assignment.event.c_type.ends_with(']') => None,
        "NULL" | "null" => Some(true),
        _ => Some(!is_number),
    }
}
