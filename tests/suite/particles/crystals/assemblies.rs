//! Biological assemblies.

use super::super::{Figure, assert_refused};

const PDB: &str = "\
REMARK 350 BIOMOLECULE: 1
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A,
REMARK 350                    AND CHAINS: C
REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000
REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000
REMARK 350   BIOMT1   2  0.000000 -1.000000  0.000000        0.00000
REMARK 350   BIOMT2   2  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT3   2  0.000000  0.000000  1.000000       10.00000
REMARK 350 BIOMOLECULE: 2
REMARK 350 APPLY THE FOLLOWING TO CHAINS: B
REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000
HETATM    1  C   CMO A   1       5.000   0.000   0.000  1.00  0.00           C
HETATM    2  O   CMO A   1       6.100   0.000   0.000  1.00  0.00           O
HETATM    3 ZN    ZN B   2       0.000   9.000   0.000  1.00  0.00          ZN
END
";

/// Two models, and after them an assembly in which one subchain has four copies and the other has one.
fn mmcif() -> String {
    let tags = |category: &str, tags: &[&str]| {
        format!("loop_\n{}", String::from_iter(tags.iter().map(|tag| format!("_{category}.{tag}\n"))))
    };
    let atoms = tags(
        "atom_site",
        &["type_symbol", "label_asym_id", "auth_asym_id", "Cartn_x", "Cartn_y", "Cartn_z", "pdbx_PDB_model_num"],
    );
    let generators = tags("pdbx_struct_assembly_gen", &["assembly_id", "oper_expression", "asym_id_list"]);
    let row = |row| format!("matrix[{row}][1] matrix[{row}][2] matrix[{row}][3] vector[{row}]");
    let operators =
        tags("pdbx_struct_oper_list", &Vec::from_iter(format!("id {}", [1, 2, 3].map(row).join(" ")).split(' ')));
    format!(
        "data_a\n{atoms}Fe A A 1 0 0 1\nZn B A 0 0 7 1\nFe A A 2 0 0 2\nZn B A 0 0 7 2\n#\n{generators}PAU '(1-2)(1,X0)'\n;A\n;\n\
         PAU 1 B\n{operators}1 1 0 0 0 0 1 0 0 0 0 1 0\n2 0 -1 0 0 1 0 0 0 0 0 1 0\nX0 1 0 0 5 0 1 0 0 0 0 1 0\n"
    )
}

#[test]
fn remark_350_repeats_its_chains_with_their_bonds() {
    let figure = Figure::new("a.pdb", PDB, &["assembly=1", "style=ball-and-stick", "color_by=chain"]);
    figure.assert_centers(&[[5.0, 0.0, 0.0], [6.1, 0.0, 0.0], [0.0, 5.0, 10.0], [0.0, 6.1, 10.0]]);
    assert_eq!(
        (figure.values("type").as_str(), figure.shapes().rods.len(), figure.particles().atoms()),
        ("C O C O", 2, 3)
    );
    assert_eq!(figure.particles().color_labels().len(), 1);
}

#[test]
fn a_product_applies_its_last_factor_first() {
    let figure = Figure::new("a.cif", mmcif(), &["assembly=PAU", "style=spheres"]);
    figure.assert_centers(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [6.0, 0.0, 0.0], [0.0, 6.0, 0.0], [0.0, 0.0, 7.0]]);
    assert_eq!(figure.values("type"), "Fe Fe Fe Fe Zn");
}

#[test]
fn a_slice_cuts_the_whole_assembly() {
    let keys = ["assembly=1", "style=spheres", "slices=[{ point = [0, 5.5, 0], normal = [0, 1, 0] }]"];
    Figure::new("a.pdb", PDB, &keys).assert_centers(&[[5.0, 0.0, 0.0], [6.1, 0.0, 0.0], [0.0, 5.0, 10.0]]);
}

#[test]
fn a_faulty_assembly_is_refused_only_when_it_is_asked_for() {
    assert_refused("a.pdb", PDB, &["assembly=2"], "a.pdb:12: the assembly's operator needs three BIOMT rows");
    assert_refused("a.pdb", PDB, &["assembly=3"], "not \"3\"; there are 1, 2");
    assert_refused("a.xyz", "1\n\nC 0 0 0\n", &["assembly=1"], "this lists none");
    assert_refused(
        "a.cif",
        mmcif().replace("(1-2)", "(1-4000000000)"),
        &["assembly=PAU"],
        "a.cif:19: the assembly needs the operator \"3\"",
    );
    assert_refused(
        "a.cif",
        mmcif().replace("(1-2)", &"(1-2)".repeat(40)),
        &["assembly=PAU"],
        "at most 100000 operators",
    );
}
