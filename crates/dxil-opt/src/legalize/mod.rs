//! Passes that leave only the IR that DXIL can express.
