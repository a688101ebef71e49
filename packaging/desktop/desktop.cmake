# otolith-desktop: the only part that needs libsystemd, and a package of its own.
find_path(SD_BUS systemd/sd-bus.h)
if(NOT SD_BUS)
  message(WARNING "otolith-desktop is left out. To build it, install libsystemd-dev.")
  return()
endif()

set(desktop ${PROJECT_BINARY_DIR}/otolith-desktop)
add_custom_target(otolith_desktop ALL
  COMMAND ${swift_build} --product otolith-desktop
  COMMAND ${CMAKE_OBJCOPY} --strip-all ${scratch}/release/otolith-desktop ${desktop}
  BYPRODUCTS ${desktop}
  USES_TERMINAL VERBATIM)
add_dependencies(otolith_desktop otolith_files)

set(here ${CMAKE_CURRENT_LIST_DIR})
function(install_desktop file folder)
  install(FILES ${here}/${file} DESTINATION ${folder} COMPONENT desktop ${ARGN})
endfunction()
install(PROGRAMS ${desktop} DESTINATION bin COMPONENT desktop)
install_desktop(otolith-desktop.service lib/systemd/system)
install_desktop(otolith-desktop.conf share/dbus-1/system.d)
install_desktop(otolith-desktop.policy share/polkit-1/actions)
install_desktop(50-otolith-desktop.rules share/polkit-1/rules.d)
install_desktop(91-otolith-desktop.rules lib/udev/rules.d)
install_desktop(otolith-desktop.8 share/man/man8)
install_desktop(../../LICENSE share/doc/otolith-desktop RENAME copyright)

set(CPACK_DEBIAN_DESKTOP_PACKAGE_NAME otolith-desktop)
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION "A stand-in for iio-sensor-proxy, with tablet mode.")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_SECTION admin)
set(needs ${CPACK_DEBIAN_PACKAGE_DEPENDS} libiio0 libsystemd0 polkitd procps
  "default-dbus-system-bus | dbus")
list(JOIN needs ", " CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_DESKTOP_PACKAGE_RECOMMENDS otolith)
set(CPACK_DEBIAN_DESKTOP_PACKAGE_CONTROL_EXTRA ${here}/postinst ${here}/prerm)
