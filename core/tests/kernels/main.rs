//! Every kernel and every path gives the bits of the reference. These also run on emulated Arm.

mod naive;
mod properties;
mod vectors;

use bloomwire::{BloomFilter, Kernel, Params, Shape};

fn params(shape: Shape) -> Params {
    Params::from_parts(shape, 1, 0.5).unwrap()
}

fn empty(shape: Shape, kernel: Kernel) -> BloomFilter {
    BloomFilter::with_params(params(shape)).unwrap().with_kernel(kernel)
}

#[test]
fn the_kernels_that_this_cpu_has_are_on_offer() {
    let names: Vec<_> = Kernel::available().map(Kernel::name).collect();
    assert_eq!(names.last(), Some(&"portable"));
    assert_eq!(BloomFilter::new(1, 0.5).unwrap().kernel().name(), names[0]);
    assert_eq!(names.contains(&"neon"), cfg!(target_arch = "aarch64"));
    #[cfg(target_arch = "x86_64")]
    assert_eq!(
        names.contains(&"avx2"),
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2")
    );
}
