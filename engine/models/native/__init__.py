"""Machine code for the compact decoder's operations, made for this processor by LLVM (llvmlite)."""
