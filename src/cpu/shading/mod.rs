//! What is at a hit, and how it scatters light. It knows nothing of the integrator that asks.
//!
//! | question | where |
//! |---|---|
//! | the point, normals and material at a hit | `surface`, `material` |
//! | how the surface scatters light | `bsdf` |
//! | the glass that a ray is in, and the ghosts that it has passed | `medium`, `ghost` |
//! | the directions and radiance of emitters | `lights`, `sky`, `emitters` |

pub mod any_hit;
pub mod bsdf;
pub mod emitters;
pub mod ghost;
pub mod lights;
pub mod material;
pub mod medium;
mod mesh_point;
mod pattern;
pub mod ray_cone;
mod shading_frame;
pub mod sky;
pub mod surface;
mod texture;
mod texture_mapping;
mod triangles;
