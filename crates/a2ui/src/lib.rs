//! A2UI catalogs, validation, surface state, bindings and views, with no I/O.
