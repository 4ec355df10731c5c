//! Tests of the library that a script cannot express.

mod check;
mod confinement;
mod definitions;
mod differential;
mod inspect;
mod indexes;
mod library;
mod model;
mod safety;
mod scan;
mod shared;
