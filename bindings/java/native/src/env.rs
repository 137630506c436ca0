//! The few JNI calls that are needed. Arrays are copied in pieces and never pinned, so the
//! garbage collector does not wait for us.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use bloomwire_c::{BLOOMWIRE_ERROR_OUT_OF_MEMORY, bloomwire_error_message, bloomwire_status};
use jni_sys::{JNIEnv, jarray, jint, jobject, jvalue};

/// Items that one JNI call copies. The JVM cannot reach a safepoint during a copy.
const PIECE: usize = 1 << 18;

/// A Java exception is pending.
pub struct Thrown;

pub type Outcome<T> = Result<T, Thrown>;

/// The calling thread's environment. Only the JVM makes one, as an argument of a native method.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Env(*mut JNIEnv);

/// A Java array of `T` that is alive for this call. It is null only as the result of a failure.
#[repr(transparent)]
#[derive(Default)]
pub struct Array<T>(jarray, std::marker::PhantomData<T>);

macro_rules! jni {
    ($env:expr, $function:ident $(, $arg:expr)*) => {
        ((**$env.0).v1_4.$function)($env.0 $(, $arg)*)
    };
}

/// What a Java array can hold. Any bits that Java stores are a valid value.
pub trait Item: Copy + Default {
    unsafe fn new_array(env: Env, len: jint) -> jarray;
    unsafe fn get(env: Env, array: jarray, start: jint, len: jint, out: *mut Self);
    unsafe fn set(env: Env, array: jarray, start: jint, len: jint, items: *const Self);
}

macro_rules! items {
    ($($type:ty: $new:ident $get:ident $set:ident,)*) => {$(
        impl Item for $type {
            unsafe fn new_array(env: Env, len: jint) -> jarray {
                // SAFETY: the caller has no exception pending.
                unsafe { jni!(env, $new, len) }
            }

            unsafe fn get(env: Env, array: jarray, start: jint, len: jint, out: *mut Self) {
                // SAFETY: the caller gives an array of this type, and room for `len` items.
                unsafe { jni!(env, $get, array, start, len, out.cast()) }
            }

            unsafe fn set(env: Env, array: jarray, start: jint, len: jint, items: *const Self) {
                // SAFETY: the caller gives an array of this type, and `len` items.
                unsafe { jni!(env, $set, array, start, len, items.cast()) }
            }
        }
    )*};
}

items! {
    bool: NewBooleanArray GetBooleanArrayRegion SetBooleanArrayRegion,
    u8: NewByteArray GetByteArrayRegion SetByteArrayRegion,
    u16: NewCharArray GetCharArrayRegion SetCharArrayRegion,
    u32: NewIntArray GetIntArrayRegion SetIntArrayRegion,
    u64: NewLongArray GetLongArrayRegion SetLongArrayRegion,
}

impl Env {
    /// Turns a status or an answer of the C interface into an answer or an exception.
    #[inline(always)]
    pub fn check(self, status: bloomwire_status) -> Outcome<bool> {
        if status >= 0 {
            return Ok(status > 0);
        }
        // SAFETY: the message is a C string that lives until this thread's next failure.
        Err(self.throw(status, unsafe { CStr::from_ptr(bloomwire_error_message()) }.to_bytes()))
    }

    /// Has `Statuses` choose the exception. The message goes as bytes, since it is real UTF-8.
    #[cold]
    fn throw(self, status: bloomwire_status, message: &[u8]) -> Thrown {
        let Ok(message) = self.array(message) else { return Thrown };
        // SAFETY: the arguments match the signature, and a null result, which leaves an
        // exception of its own, ends the calls.
        unsafe {
            let class = jni!(self, FindClass, c"io/bloomwire/Statuses".as_ptr());
            if class.is_null() {
                return Thrown;
            }
            let raise = jni!(self, GetStaticMethodID, class, c"raise".as_ptr(), c"(I[B)V".as_ptr());
            if !raise.is_null() {
                let arguments = [jvalue { i: status }, jvalue { l: message.0 }];
                jni!(self, CallStaticVoidMethodA, class, raise, arguments.as_ptr());
            }
        }
        Thrown
    }

    fn pending(self) -> Outcome<()> {
        // SAFETY: this call is allowed at any time.
        if unsafe { jni!(self, ExceptionCheck) } { Err(Thrown) } else { Ok(()) }
    }

    /// An empty vector with room for `len` items. A refusal is an exception, not an abort.
    pub fn room<T>(self, len: usize) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        self.reserve(&mut items, len)?;
        Ok(items)
    }

    /// Room for the answers about `count` keys.
    pub fn answers(self, count: usize) -> Outcome<Vec<bool>> {
        let mut answers = self.room(count)?;
        answers.resize(count, false);
        Ok(answers)
    }

    /// Makes room for `len` more items.
    pub fn reserve<T>(self, items: &mut Vec<T>, len: usize) -> Outcome<()> {
        items.try_reserve(len).map_err(|_| {
            let message = format!("cannot allocate {} bytes for a copy", len * size_of::<T>());
            self.throw(BLOOMWIRE_ERROR_OUT_OF_MEMORY, message.as_bytes())
        })
    }

    /// Runs a function of the C interface that writes its result through a pointer.
    pub fn output<T>(
        self,
        call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> bloomwire_status,
    ) -> Outcome<T> {
        let mut out = MaybeUninit::uninit();
        self.check(call(Some(&mut out)))?;
        // SAFETY: each such function has written `out` when it succeeds.
        Ok(unsafe { out.assume_init() })
    }

    pub fn read_all<T: Item>(self, array: &Array<T>) -> Outcome<Vec<T>> {
        // SAFETY: the array is alive.
        self.read(array, 0, unsafe { jni!(self, GetArrayLength, array.0) })
    }

    /// The bytes, and a NUL after them.
    pub fn read_c_string(self, text: &Array<u8>) -> Outcome<Vec<u8>> {
        let mut text = self.read_all(text)?;
        text.push(0);
        Ok(text)
    }

    pub fn read<T: Item>(self, array: &Array<T>, start: jint, len: jint) -> Outcome<Vec<T>> {
        let len = len as usize;
        let mut items = self.room::<T>(len)?;
        for at in (0..len).step_by(PIECE) {
            let (from, count) = (start + at as jint, PIECE.min(len - at) as jint);
            // SAFETY: there is room for the piece, and the JVM checks the array's bounds.
            unsafe { T::get(self, array.0, from, count, items.as_mut_ptr().add(at)) };
            self.pending()?;
        }
        // SAFETY: the pieces have filled it.
        unsafe { items.set_len(len) };
        Ok(items)
    }

    pub fn write<T: Item>(self, array: &Array<T>, start: jint, items: &[T]) -> Outcome<()> {
        for (index, piece) in items.chunks(PIECE).enumerate() {
            let from = start + (index * PIECE) as jint;
            // SAFETY: the piece has this length, and the JVM checks the array's bounds.
            unsafe { T::set(self, array.0, from, piece.len() as jint, piece.as_ptr()) };
            self.pending()?;
        }
        Ok(())
    }

    /// A new Java array.
    pub fn array<T: Item>(self, items: &[T]) -> Outcome<Array<T>> {
        let Ok(len) = jint::try_from(items.len()) else {
            let message = format!("{} items are more than a Java array holds", items.len());
            return Err(self.throw(BLOOMWIRE_ERROR_OUT_OF_MEMORY, message.as_bytes()));
        };
        // SAFETY: every failure returns at once, so no exception is pending.
        let array = Array(unsafe { T::new_array(self, len) }, Default::default());
        self.pending()?;
        self.write(&array, 0, items)?;
        Ok(array)
    }
}

natives! {
    fn address(env, buffer: jobject) -> u64 {
        // SAFETY: the buffer is alive and direct.
        Ok(unsafe { jni!(env, GetDirectBufferAddress, buffer) } as u64)
    }

    fn revision(_env) -> jint {
        Ok(6)
    }
}
