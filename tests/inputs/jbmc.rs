//! JBMC's own output for the program in `fixtures/inputs/jbmc`.

use crate::support::{Folder, fixture};

#[test]
fn each_fault_has_its_kind_its_line_and_only_names_of_the_sources() {
    let folder = Folder::copy_of(&fixture("inputs/jbmc"));
    folder.check("").exits(1);
    insta::assert_snapshot!(folder.summary());
}

#[test]
fn a_bug_stays_known_when_its_lambda_or_anonymous_class_gets_another_number() {
    for name in ["Shop$N.apply", "Shop.lambda$price$N"] {
        let folder = Folder::new();
        for (number, exit) in [(1, 1), (2, 0)] {
            let function = name.replace('N', &number.to_string());
            let log = format!(
                "** Results:\nShop.java function java::{function}:(I)I\n\
                 [java::{function}:(I)I.integer-divide-by-zero.1] line {number} \
                 Denominator should be nonzero: FAILURE\nVERIFICATION FAILED\n"
            );
            folder
                .write("Shop.java", "// Another rule.\n".repeat(number - 1) + "return 100 / n;\n");
            folder.write("results/price/jbmc.log", log).check("").exits(exit);
        }
        assert_eq!(folder.findings().len(), 1, "{name}");
    }
}
