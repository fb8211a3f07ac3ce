//! Conservative bounds around many rays, which rule out most primitives before any ray is traced.

pub mod beam;
pub mod beam_traversal;
pub mod cone;
pub mod light_list;
pub mod shortlist;
pub mod view_list;
