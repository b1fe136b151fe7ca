//! Document ingestion and hybrid search behind the kernel's port.
