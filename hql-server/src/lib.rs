//! HiveServer2 and the warehouse browser, over [`hql_exec::Session`].
