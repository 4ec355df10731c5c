//! Tests of the functions that need no session. Most behaviour is tested by HiveQL scripts in `hql-exec`.

mod operators;
