//! Tests of the library that a script cannot express.

mod differential;
mod safety;
