//! A Vulkan driver for tests: Mesa's lavapipe, posing as a discrete GPU that fails on request.
//!
//! With `FAULT=drop:N`, the Nth submission is reported as complete but never runs, as on Metal after a reset. With
//! `FAULT=lose:N`, the device is lost during the Nth submission. `tests/suite/kernel/faults.rs` compiles this file.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::{transmute, transmute_copy};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

type Pointer = *mut c_void;
type Lookup = unsafe extern "C" fn(Pointer, *const c_char) -> usize;

const DEVICE_LOST: c_int = -4;
const DISCRETE_GPU: u32 = 2;
const RTLD_NOW: c_int = 2;

/// Lavapipe's own versions of the functions that are replaced.
static ORIGINALS: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
static SUBMISSIONS: AtomicU32 = AtomicU32::new(0);

/// The start of `VkPhysicalDeviceProperties`.
#[repr(C)]
struct Properties {
    versions_and_ids: [u32; 4],
    device_type: u32,
    name: [u8; 14],
}

#[repr(C)]
struct Properties2 {
    header: [usize; 2],
    properties: Properties,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct SubmitInfo {
    header_and_waits: [usize; 5],
    command_buffer_count: u32,
    command_buffers_and_signals: [usize; 3],
}

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> usize;
}

unsafe fn exported<F>(name: &CStr) -> F {
    transmute_copy(&dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), RTLD_NOW), name.as_ptr()))
}

unsafe fn original<F>(name: &str) -> F {
    transmute_copy(&ORIGINALS.lock().unwrap()[name])
}

/// The submission at which a fault of this kind strikes.
fn fault_at(kind: &str) -> Option<u32> {
    std::env::var("FAULT").ok()?.strip_prefix(kind)?.parse().ok()
}

fn is_lost() -> bool {
    fault_at("lose:").is_some_and(|at| SUBMISSIONS.load(Ordering::SeqCst) >= at)
}

#[no_mangle]
unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> c_int {
    exported::<unsafe extern "C" fn(*mut u32) -> c_int>(c"vk_icdNegotiateLoaderICDInterfaceVersion")(version)
}

#[no_mangle]
unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: Pointer, name: *const c_char) -> usize {
    replace(name, exported::<Lookup>(c"vk_icdGetInstanceProcAddr")(instance, name))
}

unsafe extern "C" fn device_function(device: Pointer, name: *const c_char) -> usize {
    replace(name, original::<Lookup>("vkGetDeviceProcAddr")(device, name))
}

unsafe fn replace(name: *const c_char, found: usize) -> usize {
    let name = CStr::from_ptr(name).to_str().unwrap().trim_end_matches("KHR");
    let replacement = match name {
        _ if found == 0 => return 0,
        "vkGetDeviceProcAddr" => device_function as *const (),
        "vkGetPhysicalDeviceProperties" => properties as *const (),
        "vkGetPhysicalDeviceProperties2" => properties2 as *const (),
        "vkQueueSubmit" => submit as *const (),
        "vkQueueWaitIdle" => wait_idle as *const (),
        "vkWaitSemaphores" => wait_semaphores as *const (),
        _ => return found,
    };
    ORIGINALS.lock().unwrap().insert(name.to_owned(), found);
    transmute(replacement)
}

unsafe extern "C" fn properties(adapter: Pointer, out: &mut Properties) {
    original::<unsafe extern "C" fn(Pointer, &mut Properties)>("vkGetPhysicalDeviceProperties")(adapter, out);
    disguise(out);
}

unsafe extern "C" fn properties2(adapter: Pointer, out: &mut Properties2) {
    original::<unsafe extern "C" fn(Pointer, &mut Properties2)>("vkGetPhysicalDeviceProperties2")(adapter, out);
    disguise(&mut out.properties);
}

fn disguise(properties: &mut Properties) {
    properties.device_type = DISCRETE_GPU;
    properties.name = *b"Simulated GPU\0";
}

unsafe extern "C" fn submit(queue: Pointer, count: u32, info: &SubmitInfo, fence: u64) -> c_int {
    assert_eq!(count, 1, "wgpu makes one submission at a time");
    if is_lost() {
        return DEVICE_LOST;
    }
    let mut info = *info;
    let number = SUBMISSIONS.fetch_add(1, Ordering::SeqCst) + 1;
    if fault_at("drop:") == Some(number) || is_lost() {
        info.command_buffer_count = 0;
    }
    original::<unsafe extern "C" fn(Pointer, u32, &SubmitInfo, u64) -> c_int>("vkQueueSubmit")(queue, 1, &info, fence)
}

// Both really wait, so that nothing is freed while lavapipe still uses it.
unsafe extern "C" fn wait_idle(queue: Pointer) -> c_int {
    unless_lost(original::<unsafe extern "C" fn(Pointer) -> c_int>("vkQueueWaitIdle")(queue))
}

unsafe extern "C" fn wait_semaphores(device: Pointer, info: Pointer, timeout: u64) -> c_int {
    let wait: unsafe extern "C" fn(Pointer, Pointer, u64) -> c_int = original("vkWaitSemaphores");
    unless_lost(wait(device, info, timeout))
}

fn unless_lost(result: c_int) -> c_int {
    if is_lost() { DEVICE_LOST } else { result }
}
