//! Model providers behind the kernel's port.
