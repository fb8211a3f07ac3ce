//! Conservative bounds around coherent rays, which rule out most primitives before any ray is traced.
//!
//! A *beam* bounds a whole packet, and gives short lists for camera rays (`view_list`) and for shadow rays
//! (`light_list`). A *cone* bounds the rays from one point to an area light (`occluders`). The GPU has only cones.

pub mod beam;
pub(super) mod beam_traversal;
pub mod cone;
pub mod light_list;
pub mod occluders;
pub(super) mod shortlist;
pub mod view_list;
