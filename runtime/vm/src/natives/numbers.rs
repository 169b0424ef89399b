//! Object's functions of ints and floats, apart from those that are instructions.

use super::Table;
use super::math::{curve, scalar};
use crate::Native;

/// How close two floats must be for `~=`.
const NEARLY: f32 = 1e-4;

pub const OBJECT: Table = natives! {
    "Rand" => Native::new(|call| {
        let limit: i32 = call.get(0)?;
        let drawn = call.vm.world.random.i32(0..limit.max(1));
        call.give(drawn)
    }),
    "FRand" => Native::new(|call| {
        let drawn = call.vm.world.random.f32();
        call.give(drawn)
    }),
    "Clamp" => Native::pure(scalar::clamp::<i32>),
    "FClamp" => Native::pure(scalar::clamp::<f32>),
    "ToHex" => Native::pure(|value: i32| format!("{value:08X}")),
    "~=(float,float)" => Native::pure(|a: f32, b: f32| (a - b).abs() < NEARLY),
    "Asin" => Native::pure(|sine: f32| scalar::clamp(sine, -1.0, 1.0).asin()),
    "Acos" => Native::pure(|cosine: f32| scalar::clamp(cosine, -1.0, 1.0).acos()),
    // Unreal Tournament 3 declares `Atan` with two parameters.
    "Atan" => Native::pure(|rise: f32, run: Option<f32>| run.map_or_else(|| rise.atan(), |run| rise.atan2(run))),
    "Atan2" => Native::pure(f32::atan2),
    "Lerp" => Native::pure(scalar::lerp),
    "Round" => Native::pure(scalar::round),
    "FFloor" => Native::pure(|value: f32| value.floor() as i32),
    "FCeil" => Native::pure(|value: f32| value.ceil() as i32),
    "FCubicInterp" => Native::pure(curve::cubic),
    "FInterpEaseInOut" => Native::pure(scalar::ease_in_out),
    "FInterpTo" => Native::pure(scalar::approach),
    "FInterpConstantTo" => Native::pure(scalar::approach_steadily),
};
