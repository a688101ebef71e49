# SwiftPM compiles and links; CMake drives it, installs and packages.
cmake_minimum_required(VERSION 3.20)

file(STRINGS Sources/Otolith/Exports.swift version_line REGEX "otolithVersion")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(Otolith VERSION ${version} LANGUAGES C
  DESCRIPTION "Gravity, attitude and tilt events from an IMU")

option(OTOLITH_WERROR "Treat warnings as errors" OFF)
set(OTOLITH_SWIFT_DIR "${PROJECT_BINARY_DIR}/swift" CACHE PATH "Where SwiftPM builds")
find_program(SWIFT swift)
if(NOT SWIFT)
  message(FATAL_ERROR "Otolith is built with Swift 6.3 or later: see swift.org/install/linux.")
endif()

set(soname libotolith.so.1)
set(library ${PROJECT_BINARY_DIR}/${soname})
set(tool ${PROJECT_BINARY_DIR}/otolith)

# The Swift runtime goes inside both files, so that they need no toolchain to run.
set(swift_build ${SWIFT} build -c release --package-path ${PROJECT_SOURCE_DIR}
  --scratch-path ${OTOLITH_SWIFT_DIR} --disable-local-rpath -debug-info-format none
  -Xswiftc -static-stdlib -Xswiftc -use-ld=lld -Xlinker --gc-sections -Xlinker --icf=all)
if(OTOLITH_WERROR)
  list(APPEND swift_build -Xswiftc -warnings-as-errors -Xcc -Wall -Xcc -Werror)
endif()

# nodelete keeps the code mapped after dlclose, when a monitor's threads may still be in it.
add_custom_target(otolith_files ALL
  COMMAND ${swift_build} --product OtolithC
    -Xlinker --version-script=${PROJECT_SOURCE_DIR}/packaging/otolith.map
    -Xlinker -soname=${soname} -Xlinker -z -Xlinker defs -Xlinker -z -Xlinker nodelete
  COMMAND ${CMAKE_STRIP} -o ${library} ${OTOLITH_SWIFT_DIR}/release/libOtolithC.so
  COMMAND ${CMAKE_COMMAND} -E create_symlink ${soname} ${PROJECT_BINARY_DIR}/libotolith.so
  COMMAND ${swift_build} --product otolith-cli
  COMMAND ${CMAKE_STRIP} -o ${tool} ${OTOLITH_SWIFT_DIR}/release/otolith-cli
  BYPRODUCTS ${library} ${tool}
  USES_TERMINAL VERBATIM)

if(SKBUILD)
  install(PROGRAMS ${library} DESTINATION otolith)
  install(PROGRAMS ${tool} DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(OtolithConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(packaging/otolith.pc.in otolith.pc @ONLY)

install(FILES ${library} ${PROJECT_BINARY_DIR}/libotolith.so DESTINATION lib)
install(PROGRAMS ${tool} DESTINATION bin)
install(DIRECTORY include/ DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/otolith.pc DESTINATION lib/pkgconfig)
install(FILES packaging/OtolithConfig.cmake ${PROJECT_BINARY_DIR}/OtolithConfigVersion.cmake
  DESTINATION lib/cmake/Otolith)
install(FILES packaging/otolith.1 DESTINATION share/man/man1)
install(FILES LICENSE DESTINATION share/doc/otolith RENAME copyright)
install(DIRECTORY packaging/udev/ DESTINATION lib/udev/rules.d)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME otolith)
set(CPACK_PACKAGE_CONTACT "The Otolith authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A C library and a tool for IIO sensors and IMU logs.")
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libiio0)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
include(CPack)
