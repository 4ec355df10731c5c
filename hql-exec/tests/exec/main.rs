//! Tests of the library that a script cannot express.

mod definitions;
mod differential;
mod model;
mod safety;
mod scan;
