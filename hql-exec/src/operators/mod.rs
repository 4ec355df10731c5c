//! The physical operators that hql adds to DataFusion's, or puts in their place.

mod ordered;

pub(crate) use ordered::OrderedExec;
