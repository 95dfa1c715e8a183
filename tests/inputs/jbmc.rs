//! JBMC's own output for the program in `fixtures/inputs/jbmc`.

use crate::support::{Folder, fixture};

#[test]
fn each_fault_has_its_kind_its_line_and_only_names_of_the_sources() {
    let folder = Folder::copy_of(&fixture("inputs/jbmc"));
    folder.check("").exits(1);
    insta::assert_snapshot!(folder.summary());
}
