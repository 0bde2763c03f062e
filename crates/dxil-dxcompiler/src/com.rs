//! As much of COM as DXC uses: objects with tables of methods and a count of references.
//!
//! A table starts with `QueryInterface`, `AddRef` and `Release` on every system. Old releases of DXC
//! had a virtual destructor after them outside Windows, and their headers don't fit.

use std::ffi::c_ulong;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

/// `HRESULT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Code(pub u32);

impl Code {
    pub const OK: Code = Code(0);
    pub const FALSE: Code = Code(1);
    pub const BOUNDS: Code = Code(0x8000_000b);
    pub const POINTER: Code = Code(0x8000_4003);
    pub const NOT_VALID_STATE: Code = Code(0x8007_139f);
    /// DXC's header gives the error another number outside Windows.
    #[cfg(windows)]
    pub const NOT_FOUND: Code = Code(0x8007_0490);
    #[cfg(not(windows))]
    pub const NOT_FOUND: Code = Code(0x8007_0000 | libc::ENOTSUP as u32);
    pub const NOT_IMPLEMENTED: Code = Code(0x8000_4001);
    pub const NO_INTERFACE: Code = Code(0x8000_4002);
    pub const FAILED: Code = Code(0x8000_4005);
    pub const UNEXPECTED: Code = Code(0x8000_ffff);
    pub const FILE_NOT_FOUND: Code = Code(0x8007_0002);
    pub const ACCESS_DENIED: Code = Code(0x8007_0005);
    pub const OUT_OF_MEMORY: Code = Code(0x8007_000e);
    pub const READ_FAULT: Code = Code(0x8007_001e);
    pub const SHARING_VIOLATION: Code = Code(0x8007_0020);
    pub const INVALID_ARGUMENT: Code = Code(0x8007_0057);
    pub const INVALID_CONTAINER: Code = Code(0x80aa_000d);
    pub const VERIFICATION_FAILED: Code = Code(0x80aa_0009);
    pub const DUPLICATE_PART: Code = Code(0x80aa_0011);
    pub const INCORRECT_ROOT_SIGNATURE: Code = Code(0x80aa_0014);
    pub const MISSING_PART: Code = Code(0x80aa_0012);

    /// An error for a code that means failure.
    pub fn check(self) -> Result<()> {
        if self.0.cast_signed() < 0 { Err(self) } else { Ok(()) }
    }
}

pub type Result<T> = std::result::Result<T, Code>;

/// `BOOL`, which DXC's header defines as `bool` outside Windows.
#[cfg(windows)]
pub type Bool = i32;
#[cfg(not(windows))]
pub type Bool = u8;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Guid(u32, u16, u16, [u8; 8]);

/// From the digits in the order that they are written in.
pub const fn guid(digits: u128) -> Guid {
    let tail = (digits as u64).to_be_bytes();
    Guid((digits >> 96) as u32, (digits >> 80) as u16, (digits >> 64) as u16, tail)
}

/// Runs the body of a method. No panic may reach its caller.
pub fn guard(body: impl FnOnce() -> Result<()>) -> Code {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Code::UNEXPECTED)).err().unwrap_or(Code::OK)
}

/// A parameter that points to room for a result, or is null.
#[repr(transparent)]
pub struct Out<T>(Option<NonNull<T>>);

impl<T> Out<T> {
    pub const UNWANTED: Out<T> = Out(None);

    /// Whether it is not null.
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    pub fn set(&self, value: T) -> Result<()> {
        let room = self.0.ok_or(Code::INVALID_ARGUMENT)?;
        // SAFETY: the caller passed room for a `T`.
        unsafe { room.write(value) };
        Ok(())
    }

    /// For a struct of which an older header has only the first `size` bytes.
    pub fn set_start(&self, value: T, size: usize) -> Result<()> {
        let room = self.0.ok_or(Code::INVALID_ARGUMENT)?.cast::<u8>();
        // SAFETY: the caller passed room for that much.
        unsafe {
            room.copy_from_nonoverlapping(NonNull::from(&value).cast(), size.min(size_of::<T>()))
        };
        Ok(())
    }

    /// The body of a method that only hands out a value, if there is one.
    pub fn describe(&self, value: Option<T>) -> Code {
        guard(|| self.set(value.ok_or(Code::FAILED)?).map_err(|_| Code::POINTER))
    }
}

impl<T> Out<Option<T>> {
    /// The body of a method whose result is a pointer, which is null after a failure.
    pub fn answer(&self, body: impl FnOnce() -> Result<T>) -> Code {
        guard(|| {
            self.set(None)?;
            self.set(Some(body()?))
        })
    }
}

/// Names the table that a [`Com`] points to.
pub trait Interface {
    const ID: Guid;
}

pub enum IUnknown {}

impl Interface for IUnknown {
    const ID: Guid = guid(0x00000000_0000_0000_c000_000000000046);
}

/// A counted reference to an object, ours or the host's.
#[repr(transparent)]
pub struct Com<I = IUnknown>(NonNull<*const Method>, PhantomData<I>);

/// A parameter that is an object, or null. Its reference stays the caller's.
pub type Lent<I> = Option<ManuallyDrop<Com<I>>>;

// SAFETY: ours are `Sync`, and DXC demands of the host's that any thread may use them.
unsafe impl<I> Send for Com<I> {}
unsafe impl<I> Sync for Com<I> {}

/// Calls the method at an index of an object's table. The types must be the method's.
macro_rules! call {
    ($object:expr, $index:literal, fn($($value:expr => $type:ty),*) -> $result:ty) => {{
        type Method = unsafe extern "system" fn(*const (), $($type),*) -> $result;
        std::mem::transmute::<*const (), Method>($object.method($index))($object.address(), $($value),*)
    }};
}
pub(crate) use call;

impl<I> Com<I> {
    pub fn address(&self) -> *const () {
        self.0.as_ptr().cast()
    }

    /// # Safety
    /// The table must be that long.
    pub unsafe fn method(&self, index: usize) -> Method {
        unsafe { *self.0.read().add(index) }
    }

    /// `QueryInterface`, for an id that the host gives.
    pub fn query(&self, interface: &Guid) -> Result<Com> {
        let mut found = None;
        // SAFETY: this is `QueryInterface`.
        unsafe { call!(self, 0, fn(interface => &Guid, &mut found => &mut Option<Com>) -> Code) }
            .check()?;
        found.ok_or(Code::NO_INTERFACE)
    }

    pub fn cast<J: Interface>(&self) -> Result<Com<J>> {
        Ok(Com(ManuallyDrop::new(self.query(&J::ID)?).0, PhantomData))
    }
}

impl<I> Clone for Com<I> {
    fn clone(&self) -> Self {
        // SAFETY: this is `AddRef`.
        unsafe { call!(self, 1, fn() -> u32) };
        Com(self.0, PhantomData)
    }
}

impl<I> Drop for Com<I> {
    fn drop(&mut self) {
        // SAFETY: this is `Release`.
        unsafe { call!(self, 2, fn() -> u32) };
    }
}

pub type Method = *const ();

/// A kind of object of ours.
///
/// # Safety
/// Each table must hold the methods of its interfaces, in their order and with their types.
pub unsafe trait Class: Send + Sync + Sized + 'static {
    /// Interfaces that extend each other share a [`table`].
    const TABLES: &[(&[Guid], &[Method])];

    /// Whether this very object is without one of its class's interfaces.
    fn lacks(&self, _interface: &Guid) -> bool {
        false
    }
}

/// `IUnknown`'s methods, and then these.
macro_rules! table {
    ($($method:expr),* $(,)?) => {
        &[
            $crate::com::query_interface::<Self> as $crate::com::Method,
            $crate::com::add_ref::<Self> as $crate::com::Method,
            $crate::com::release::<Self> as $crate::com::Method,
            $($method as $crate::com::Method),*
        ]
    };
}
pub(crate) use table;

struct Object<T> {
    references: AtomicU32,
    /// One for each table.
    faces: Vec<Face<T>>,
    value: T,
}

/// What an interface pointer points to.
#[repr(C)]
struct Face<T> {
    table: *const Method,
    object: NonNull<Object<T>>,
}

/// The first parameter of a method.
#[repr(transparent)]
pub struct This<T>(NonNull<Face<T>>);

impl<T> This<T> {
    fn object(&self) -> &Object<T> {
        // SAFETY: whoever calls a method holds a reference to the object.
        unsafe { self.0.as_ref().object.as_ref() }
    }
}

impl<T> Deref for This<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object().value
    }
}

pub fn create<T: Class>(value: T) -> Com {
    let object = Object { references: AtomicU32::new(1), faces: Vec::new(), value };
    let mut object = NonNull::from(Box::leak(Box::new(object)));
    let faces = T::TABLES.iter().map(|(_, table)| Face { table: table.as_ptr(), object }).collect();
    // SAFETY: nothing else can reach the object yet.
    let object = unsafe { object.as_mut() };
    object.faces = faces;
    Com(NonNull::from(&object.faces[0]).cast(), PhantomData)
}

pub extern "system" fn query_interface<T: Class>(
    this: This<T>,
    interface: &Guid,
    out: Out<Option<Com>>,
) -> Code {
    out.answer(|| {
        let serves = |ids: &[Guid]| *interface == IUnknown::ID || ids.contains(interface);
        let index = T::TABLES.iter().position(|(ids, _)| serves(ids));
        let index = index.filter(|_| !this.lacks(interface)).ok_or(Code::NO_INTERFACE)?;
        let face = NonNull::from(&this.object().faces[index]);
        add_ref(this);
        Ok(Com(face.cast(), PhantomData))
    })
}

pub extern "system" fn add_ref<T>(this: This<T>) -> c_ulong {
    c_ulong::from(this.object().references.fetch_add(1, Ordering::Relaxed) + 1)
}

pub extern "system" fn release<T>(this: This<T>) -> c_ulong {
    let left = this.object().references.fetch_sub(1, Ordering::AcqRel) - 1;
    if left == 0 {
        // SAFETY: `create` boxed it, and this was its last reference.
        drop(unsafe { Box::from_raw(this.0.as_ref().object.as_ptr()) });
    }
    c_ulong::from(left)
}

/// A parameter that points to the first of some items, whose number is another parameter.
#[repr(transparent)]
pub struct Array<T>(Option<NonNull<T>>);

impl<T> Array<T> {
    pub fn address(&self) -> usize {
        self.0.map_or(0, |first| first.as_ptr().expose_provenance())
    }

    /// # Safety
    /// `count` must be the number that the caller passed with it.
    pub unsafe fn items(&self, count: usize) -> Result<&[T]> {
        match self.0 {
            _ if count == 0 => Ok(&[]),
            Some(first) => Ok(unsafe { NonNull::slice_from_raw_parts(first, count).as_ref() }),
            None => Err(Code::INVALID_ARGUMENT),
        }
    }
}
