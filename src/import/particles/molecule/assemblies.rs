//! Biological assemblies, from PDB's `REMARK 350` and from mmCIF's `pdbx_struct_assembly_gen`.
//!
//! A fault is kept with its assembly, since it matters only to someone who asks for that one.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, DVec4};
use indexmap::IndexMap;

use super::mmcif::Items;
use crate::data::particles::{Assembly, AssemblyFault, Generator, limits};
use crate::import::particles::parse::lines::Line;
use crate::import::particles::parse::words::{numbers, quoted, text};

/// In ångström.
const MAX_TRANSLATION: f64 = 1e9;

/// The assemblies so far, by name.
#[derive(Default)]
struct Listing {
    assemblies: IndexMap<String, Result<Vec<Generator>, AssemblyFault>>,
    operators: usize,
}

impl Listing {
    fn add(&mut self, name: &str, generator: Result<Generator, AssemblyFault>) {
        self.operators += generator.as_ref().map_or(0, |generator| generator.operators.len());
        let assembly = self.assemblies.entry(name.to_owned()).or_insert(Ok(Vec::new()));
        match (assembly, generator) {
            (Ok(generators), Ok(generator)) => generators.push(generator),
            (assembly @ Ok(_), Err(fault)) => *assembly = Err(fault),
            (Err(_), _) => {}
        }
    }

    fn finish(self) -> Arc<[Assembly]> {
        self.assemblies.into_iter().map(|(name, generators)| Assembly { name, generators }).collect()
    }
}

fn too_many() -> String {
    format!("a file's assemblies may have at most {} operators", limits::ASSEMBLY_OPERATORS)
}

/// From the rows of a matrix, each followed by its part of the translation. It must be a rigid motion.
fn operator(rows: [DVec4; 3]) -> Result<DAffine3, String> {
    let matrix = DMat3::from_cols(rows[0].truncate(), rows[1].truncate(), rows[2].truncate()).transpose();
    let translation = DVec3::from(rows.map(|row| row.w));
    let is_rigid = (matrix * matrix.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.1);
    let operator = DAffine3::from_mat3_translation(matrix, translation);
    let is_valid = is_rigid && translation.length() <= MAX_TRANSLATION;
    is_valid.then_some(operator).ok_or_else(|| "the assembly's operator is no rotation and translation".to_owned())
}

fn chains(list: &str) -> impl Iterator<Item = String> {
    list.split([',', ' ']).filter(|chain| !chain.is_empty()).map(String::from)
}

/// The lines of `REMARK 350`, as far as they have been read.
#[derive(Default)]
pub struct Remark350 {
    listing: Listing,
    name: String,
    generator: Generator,
    /// Of the operator that is being read.
    rows: Vec<DVec4>,
    last_line: u64,
}

impl Remark350 {
    pub fn add(&mut self, line: Line<'_>) {
        let remark = text(line.bytes.get(10..line.bytes.len().min(80)).unwrap_or_default());
        if let Some(row) = remark.trim_start().strip_prefix("BIOMT") {
            self.last_line = line.number;
            if let Err(message) = self.add_row(row) {
                self.fail(message);
            }
        } else if let Some((heading, list)) = remark.split_once(':') {
            let heading = heading.trim();
            if heading == "BIOMOLECULE" {
                self.end_generator();
                self.name = chains(list).next().unwrap_or_default();
            } else if heading.ends_with("CHAINS") && (heading.starts_with("APPLY") || heading.starts_with("AND")) {
                if !self.generator.operators.is_empty() {
                    self.end_generator();
                }
                // Old entries call a blank chain NULL.
                self.generator
                    .chains
                    .extend(chains(list).map(|chain| if chain == "NULL" { String::new() } else { chain }));
            }
        }
    }

    /// `row` has the row's number, the operator's, and four values.
    fn add_row(&mut self, row: &str) -> Result<(), String> {
        let expected = self.rows.len() + 1;
        let values = row.strip_prefix(&expected.to_string()).and_then(|rest| numbers(rest.as_bytes()));
        let Some(&[_, x, y, z, shift, ..]) = values.as_deref() else {
            return Err(format!(
                "expected BIOMT{expected} with a serial and four numbers, found {}",
                quoted(row.as_bytes())
            ));
        };
        self.rows.push(DVec4::new(x, y, z, shift));
        if let [first, second, third] = self.rows[..] {
            self.rows.clear();
            if self.listing.operators + self.generator.operators.len() >= limits::ASSEMBLY_OPERATORS {
                return Err(too_many());
            }
            self.generator.operators.push(operator([first, second, third])?);
        }
        Ok(())
    }

    fn fail(&mut self, message: String) {
        self.rows.clear();
        let name = self.name().to_owned();
        self.listing.add(&name, Err(AssemblyFault { line: self.last_line, message }));
    }

    fn name(&self) -> &str {
        if self.name.is_empty() { "1" } else { &self.name }
    }

    fn end_generator(&mut self) {
        if !self.rows.is_empty() {
            self.fail("the assembly's operator needs three BIOMT rows".to_owned());
        }
        let generator = std::mem::take(&mut self.generator);
        if !generator.operators.is_empty() {
            let name = self.name().to_owned();
            self.listing.add(&name, Ok(generator));
        }
    }

    pub fn finish(mut self) -> Arc<[Assembly]> {
        self.end_generator();
        self.listing.finish()
    }
}

/// An mmCIF block's operators by name, each of which may be faulty.
type Operators = HashMap<String, Result<DAffine3, AssemblyFault>>;

pub fn of_items(items: &Items) -> Arc<[Assembly]> {
    let [names, expressions, subchains] = ["assembly_id", "oper_expression", "asym_id_list"]
        .map(|tag| items.column(&format!("pdbx_struct_assembly_gen_{tag}")));
    if names.len() == 0 {
        return Arc::default();
    }
    let operators = operators(items);
    let mut listing = Listing::default();
    for row in 0..names.len() {
        let room = limits::ASSEMBLY_OPERATORS - listing.operators;
        let product = product(&text(expressions.get(row)), expressions.line(row), &operators, room);
        let chains = chains(&text(subchains.get(row))).collect();
        listing.add(&text(names.get(row)), product.map(|operators| Generator { chains, operators }));
    }
    listing.finish()
}

fn operators(items: &Items) -> Operators {
    let column = |tag: String| items.column(&format!("pdbx_struct_oper_list_{tag}"));
    let names = column("id".to_owned());
    let columns = [1, 2, 3].map(|row| {
        let [x, y, z] = [1, 2, 3].map(|place| column(format!("matrix[{row}][{place}]")));
        [x, y, z, column(format!("vector[{row}]"))]
    });
    let named = |row: usize| {
        let rows = columns.map(|columns| DVec4::from(columns.map(|column| column.number(row).unwrap_or(f64::NAN))));
        (text(names.get(row)), operator(rows).map_err(|message| AssemblyFault { line: names.line(row), message }))
    };
    (0..names.len()).map(named).collect()
}

/// The operators of an expression such as `1,2`, `(1-60)` or `(X0)(1-10,21)`, whose last factor acts first.
fn product(expression: &str, line: u64, operators: &Operators, most: usize) -> Result<Vec<DAffine3>, AssemblyFault> {
    let fault = |message: String| AssemblyFault { line, message };
    let named = |name: &str| {
        let unknown =
            || Err(fault(format!("the assembly needs the operator {}, which is not listed", quoted(name.as_bytes()))));
        operators.get(name).cloned().unwrap_or_else(unknown)
    };
    let mut products = vec![DAffine3::IDENTITY];
    let mut factors = Vec::from_iter(expression.split(['(', ')']).filter(|factor| !factor.trim().is_empty()));
    if factors.is_empty() {
        factors.push("");
    }
    for factor in factors {
        let mut next = Vec::new();
        for term in factor.split(',').map(str::trim) {
            let ends = term.split_once('-').and_then(|(from, to)| from.parse::<u32>().ok().zip(to.parse::<u32>().ok()));
            let range = ends.filter(|(from, to)| from <= to).map(|(from, to)| from..=to);
            let single = range.is_none().then(|| term.to_owned());
            for name in range.into_iter().flatten().map(|number| number.to_string()).chain(single) {
                if next.len() + products.len() > most {
                    return Err(fault(too_many()));
                }
                let right = named(&name)?;
                next.extend(products.iter().map(|&left| left * right));
            }
        }
        products = next;
    }
    Ok(products)
}
