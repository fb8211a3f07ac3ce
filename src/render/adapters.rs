//! The graphics adapters of this machine.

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

/// Every adapter found.
pub fn adapters() -> Vec<Adapter> {
    let found = pollster::block_on(wgpu::Instance::default().enumerate_adapters(wgpu::Backends::all()));
    let describe = |info: wgpu::AdapterInfo| Adapter {
        name: info.name,
        api: format!("{:?}", info.backend),
        hardware: info.device_type != wgpu::DeviceType::Cpu,
    };
    found.iter().map(|adapter| describe(adapter.get_info())).collect()
}
