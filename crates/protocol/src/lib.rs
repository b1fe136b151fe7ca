//! A2A wire types, our extensions, and an A2A client.
