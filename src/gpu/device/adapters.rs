//! The graphics adapters of this machine, and which to use.

use std::fmt;
use std::path::Path;

use wgpu::{Backend, Backends, DeviceType, Dx12Compiler};

use crate::error::GpuError;

/// Parts of the names of drivers that run on the CPU. Some report a GPU's type, as when they lie under another driver.
const SOFTWARE_NAMES: [&str; 9] = [
    "llvmpipe",
    "lavapipe",
    "softpipe",
    "swiftshader",
    "software",
    "mesa offscreen",
    "microsoft basic render",
    "warp",
    "swr",
];

/// A graphics adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
        let hardware = info.device_type != DeviceType::Cpu && !is_software_name(&info.name);
        Self { name: info.name, api: format!("{:?}", info.backend), hardware }
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({}, {})", self.name, self.api, if self.hardware { "hardware" } else { "software" })
    }
}

fn is_software_name(name: &str) -> bool {
    let name = name.to_lowercase();
    SOFTWARE_NAMES.iter().any(|part| name.contains(part))
}

/// One of [`Adapter::all`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// Its place in the list, from 0.
    Number(usize),
    /// A part of its name, in any letter case. A card that several APIs reach is taken through the best.
    Name(String),
}

impl From<&str> for DeviceChoice {
    /// One or two digits are a number. More, as in `4090`, are a part of a name.
    fn from(text: &str) -> Self {
        let text = text.trim();
        text.parse().ok().filter(|&number| number < 100).map_or_else(|| Self::Name(text.to_owned()), Self::Number)
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name(name) => name.fmt(formatter),
        }
    }
}

impl DeviceChoice {
    fn fits(&self, place: usize, adapter: &Adapter) -> bool {
        match self {
            Self::Number(number) => *number == place,
            Self::Name(name) => !name.is_empty() && adapter.to_string().to_lowercase().contains(&name.to_lowercase()),
        }
    }

    /// Its place among `adapters`.
    pub(crate) fn find(&self, adapters: &[Adapter]) -> Result<usize, GpuError> {
        let all = 0..adapters.len();
        let wanted = self.to_string();
        let mut matches: Vec<_> = all.clone().filter(|&at| self.fits(at, &adapters[at])).collect();
        // A whole name may also be a part of a longer one.
        let is_whole_name = |&at: &usize| adapters[at].name.eq_ignore_ascii_case(&wanted);
        if matches.iter().any(is_whole_name) {
            matches.retain(is_whole_name);
        }
        let best_api = matches.first().map(|&at| &adapters[at].api);
        matches.retain(|&at| Some(&adapters[at].api) == best_api);

        let describe = |at: usize| format!("{at}: {}", adapters[at]);
        match matches[..] {
            [only] => Ok(only),
            [] if adapters.is_empty() => Err(GpuError::NoAdapter),
            [] => Err(GpuError::UnknownDevice { wanted, choices: all.map(describe).collect() }),
            _ => Err(GpuError::AmbiguousDevice { wanted, choices: matches.into_iter().map(describe).collect() }),
        }
    }
}

/// Which adapters will do.
#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    /// Hardware whose shaders compile quickly.
    Hardware,
    Any,
    /// The one that this text names, as a [`DeviceChoice`].
    Chosen(&'a str),
}

struct Found {
    handle: wgpu::Adapter,
    adapter: Adapter,
    rank: Rank,
}

/// The lesser is the better, field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_software: bool,
    /// FXC takes tens of seconds over the kernel.
    needs_fxc: bool,
    is_opengl: bool,
    /// Discrete, integrated, then any other.
    kind: u8,
    /// Of one card's two adapters, Vulkan's has a pipeline cache.
    is_directx: bool,
}

impl Rank {
    fn new(info: &wgpu::AdapterInfo, compiler: &Dx12Compiler) -> Self {
        let is_directx = info.backend == Backend::Dx12;
        Self {
            is_software: !Adapter::from(info.clone()).hardware,
            needs_fxc: is_directx && matches!(compiler, Dx12Compiler::Fxc | Dx12Compiler::Auto),
            is_opengl: info.backend == Backend::Gl,
            kind: match info.device_type {
                DeviceType::DiscreteGpu => 0,
                DeviceType::IntegratedGpu => 1,
                DeviceType::VirtualGpu | DeviceType::Other | DeviceType::Cpu => 2,
            },
            is_directx,
        }
    }

    fn is_quick_hardware(self) -> bool {
        !self.is_software && !self.needs_fxc
    }
}

impl Adapter {
    /// Every adapter that runs compute shaders, the best first.
    pub fn all() -> Vec<Self> {
        enumerate(Backends::all()).into_iter().map(|found| found.adapter).collect()
    }
}

/// The adapters to try, the best first.
pub(super) fn candidates(wanted: Wanted<'_>) -> Result<Vec<wgpu::Adapter>, GpuError> {
    let found = match wanted {
        Wanted::Chosen(choice) => {
            let mut found = enumerate(Backends::all());
            let adapters: Vec<_> = found.iter().map(|found| found.adapter.clone()).collect();
            vec![found.swap_remove(DeviceChoice::from(choice).find(&adapters)?)]
        }
        Wanted::Any => enumerate_until_good(),
        Wanted::Hardware => {
            let mut found = if may_have_hardware() { enumerate_until_good() } else { Vec::new() };
            if found.first().is_some_and(|best| best.rank.needs_fxc && !best.rank.is_software) {
                return Err(GpuError::SlowCompiler);
            }
            found.retain(|found| found.rank.is_quick_hardware());
            found
        }
    };
    Ok(found.into_iter().map(|found| found.handle).collect())
}

/// The adapter that would trace, if any would.
#[cfg(feature = "viewer")]
pub fn first_candidate(wanted: Wanted<'_>) -> Option<wgpu::AdapterInfo> {
    candidates(wanted).ok()?.first().map(wgpu::Adapter::get_info)
}

/// The best adapter that can draw to `surface`. The one that would trace comes first, so that they can be one device.
#[cfg(feature = "viewer")]
pub fn best_for_surface(
    instance: &wgpu::Instance,
    surface: &wgpu::Surface<'_>,
    wanted: Wanted<'_>,
) -> Option<wgpu::Adapter> {
    let chosen = match wanted {
        Wanted::Chosen(_) => first_candidate(wanted),
        Wanted::Hardware | Wanted::Any => None,
    };
    let handles = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    handles.into_iter().filter(|handle| handle.is_surface_supported(surface)).min_by_key(|handle| {
        let info = handle.get_info();
        (chosen.as_ref() != Some(&info), Rank::new(&info, &Dx12Compiler::default_dynamic_dxc()))
    })
}

/// OpenGL is slow to start, so it is asked only if it might offer more.
fn enumerate_until_good() -> Vec<Found> {
    let mut found = enumerate(Backends::PRIMARY);
    if found.first().is_none_or(|best| may_have_hardware() && !best.rank.is_quick_hardware()) {
        found.extend(enumerate(Backends::SECONDARY));
        found.sort_by_key(|found| found.rank);
    }
    found
}

/// Linux drivers reach a GPU through one of these files. With none, loading the drivers would only take time, unless
/// the user has named one.
fn may_have_hardware() -> bool {
    let files = ["/dev/dri", "/dev/nvidiactl", "/proc/driver/nvidia", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"];
    let names_driver = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].iter().any(|name| std::env::var_os(name).is_some());
    !cfg!(target_os = "linux") || names_driver || files.iter().any(|file| Path::new(file).exists())
}

/// Left to itself, wgpu takes FXC in silence where DXC is missing. Asked for DXC, it then has no DirectX adapter.
fn enumerate(backends: Backends) -> Vec<Found> {
    let mut found = enumerate_with(backends, Dx12Compiler::default_dynamic_dxc());
    if cfg!(windows) && !found.iter().any(|found| found.rank.is_directx) {
        found.extend(enumerate_with(backends & Backends::DX12, Dx12Compiler::Fxc));
    }
    found.sort_by_key(|found| found.rank);
    found
}

/// Heeds wgpu's environment variables, such as `WGPU_BACKEND`.
fn enumerate_with(backends: Backends, compiler: Dx12Compiler) -> Vec<Found> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor.backend_options.dx12.shader_compiler = compiler;
    descriptor = descriptor.with_env();
    descriptor.backends &= backends;
    let compiler = descriptor.backend_options.dx12.shader_compiler.clone();
    let mut handles = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    handles.retain(|handle| handle.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    let describe = |handle: wgpu::Adapter| {
        let rank = Rank::new(&handle.get_info(), &compiler);
        let mut adapter = Adapter::from(handle.get_info());
        if rank.needs_fxc {
            adapter.api += " with FXC";
        }
        Found { handle, adapter, rank }
    };
    handles.into_iter().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(name: &str, device_type: DeviceType, backend: Backend) -> wgpu::AdapterInfo {
        wgpu::AdapterInfo { name: name.into(), ..wgpu::AdapterInfo::new(device_type, backend) }
    }

    #[test]
    fn software_is_known_whatever_type_it_reports() {
        let is_hardware = |name| Adapter::from(info(name, DeviceType::IntegratedGpu, Backend::Gl)).hardware;
        let software =
            ["softpipe", "virgl (LLVMPIPE (LLVM 15))", "D3D12 (Microsoft Basic Render Driver)", "SwiftShader"];
        assert_eq!(software.map(is_hardware), [false; 4]);
        assert_eq!(["NVIDIA GeForce RTX 4090", "Apple M2", "AMD Radeon (RADV NAVI31)"].map(is_hardware), [true; 3]);
    }

    #[test]
    fn any_hardware_comes_before_fxc_and_vulkan_before_directx() {
        let dxc = Dx12Compiler::default_dynamic_dxc();
        let ranks = [
            Rank::new(&info("card", DeviceType::DiscreteGpu, Backend::Vulkan), &Dx12Compiler::Fxc),
            Rank::new(&info("card", DeviceType::DiscreteGpu, Backend::Dx12), &dxc),
            Rank::new(&info("chip", DeviceType::IntegratedGpu, Backend::Vulkan), &dxc),
            Rank::new(&info("card", DeviceType::DiscreteGpu, Backend::Dx12), &Dx12Compiler::Fxc),
            Rank::new(&info("softpipe", DeviceType::Other, Backend::Gl), &dxc),
        ];
        assert!(ranks.is_sorted_by(|better, worse| better < worse));
        assert_eq!(ranks.map(Rank::is_quick_hardware), [true, true, true, false, false]);
    }

    #[test]
    fn a_device_is_found_by_number_or_name() {
        let adapters = [
            ("GeForce RTX 4070 Ti", Backend::Vulkan),
            ("GeForce RTX 4070", Backend::Vulkan),
            ("Intel UHD 770", Backend::Vulkan),
            ("Intel UHD 770", Backend::Dx12),
        ];
        let adapters = adapters.map(|(name, api)| Adapter::from(info(name, DeviceType::DiscreteGpu, api)));
        let find = |text| DeviceChoice::from(text).find(&adapters);
        assert_eq!(["3", " 0 ", "4070 ti", "geforce rtx 4070", "INTEL", "770"].map(find), [3, 0, 0, 1, 2, 2].map(Ok));
        assert!(matches!(find("4070"), Err(GpuError::AmbiguousDevice { choices, .. }) if choices.len() == 2));
        for unknown in ["4", "radeon", ""] {
            assert!(matches!(find(unknown), Err(GpuError::UnknownDevice { choices, .. }) if choices.len() == 4));
        }
    }
}
