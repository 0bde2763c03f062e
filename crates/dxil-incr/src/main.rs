//! The `dxil-incr` program.

fn main() {
    dxil_incr::main()
}
