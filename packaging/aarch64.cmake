# The toolchain of scripts/cross: Swift's own clang and binary tools, on Debian's arm64 libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

execute_process(COMMAND swiftc -print-target-info OUTPUT_VARIABLE info COMMAND_ERROR_IS_FATAL ANY)
string(JSON swift_resources GET "${info}" paths runtimeResourcePath)
get_filename_component(swift_tools ${swift_resources}/../../bin ABSOLUTE)

set(CMAKE_C_COMPILER ${swift_tools}/clang)
set(CMAKE_C_COMPILER_TARGET aarch64-unknown-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_NM ${swift_tools}/llvm-nm)
set(CMAKE_OBJCOPY ${swift_tools}/llvm-objcopy)

set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.35), libgcc-s1, libstdc++6 (>= 12)")
