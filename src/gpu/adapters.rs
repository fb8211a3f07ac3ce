//! The graphics adapters of this machine, and which to use.

use std::path::Path;

use wgpu::{Backends, DeviceType};

/// A graphics adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    /// As its driver gives it.
    pub name: String,
    /// Vulkan, Metal and so on.
    pub api: String,
    /// False where the CPU does the work.
    pub hardware: bool,
}

impl From<wgpu::AdapterInfo> for Adapter {
    fn from(info: wgpu::AdapterInfo) -> Self {
        Self { name: info.name, api: format!("{:?}", info.backend), hardware: info.device_type != DeviceType::Cpu }
    }
}

/// Every adapter that runs compute shaders, the best first. The default back end takes the first if it is hardware.
pub fn adapters() -> Vec<Adapter> {
    enumerate(Backends::all()).iter().map(|adapter| adapter.get_info().into()).collect()
}

/// The adapters to try, the best first.
pub(super) fn candidates(software_too: bool) -> Vec<wgpu::Adapter> {
    let may_have_hardware = may_have_hardware();
    if !may_have_hardware && !software_too {
        return Vec::new();
    }
    // OpenGL is slow to start, so it is asked only if it might offer more.
    let mut found = enumerate(Backends::PRIMARY);
    if found.first().is_none_or(|best| may_have_hardware && !is_hardware(best)) {
        found.extend(enumerate(Backends::SECONDARY));
        found.sort_by_key(|adapter| !is_hardware(adapter));
    }
    found.retain(|adapter| software_too || is_hardware(adapter));
    found
}

fn is_hardware(adapter: &wgpu::Adapter) -> bool {
    Adapter::from(adapter.get_info()).hardware
}

/// Linux drivers reach a GPU through one of these. With none, loading the drivers would only take time.
fn may_have_hardware() -> bool {
    let doors = ["/dev/dri", "/dev/nvidiactl", "/proc/driver/nvidia", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"];
    !cfg!(target_os = "linux") || doors.iter().any(|door| Path::new(door).exists())
}

/// Heeds wgpu's environment variables, such as `WGPU_BACKEND`.
fn enumerate(backends: Backends) -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor = descriptor.with_env();
    descriptor.backends &= backends;
    let mut found = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    found.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    found.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (kind, info.backend == wgpu::Backend::Gl)
    });
    found
}
