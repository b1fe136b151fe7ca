//! A2UI surfaces as terminal widgets.
