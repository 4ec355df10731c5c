//! Tests of the library that a script cannot express.

mod confinement;
mod check;
mod definitions;
mod differential;
mod inspect;
mod indexes;
mod library;
mod model;
mod safety;
mod scan;
mod shared;
