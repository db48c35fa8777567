//! Tables: rows of cells, with a delimiter between them or as ARFF.

pub(super) mod arff;
mod body;
mod heading;
mod layout;
mod parser;
mod record;
mod roles;
mod rows;
mod sample;
mod split;
mod totals;

pub(super) use parser::TableParser;
