//! Runs the plans of [`hql_exec`] on Apache DataFusion Ballista.
