cmake_minimum_required(VERSION 3.20)
project(ocular_safety)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES std_msgs)

# rosidl has registered the Python package, which ament allows only once, so the sources are
# installed beside its files. It also installs an empty __init__.py, which ours replaces.
configure_file(
  ${PROJECT_NAME}/__init__.py rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)

# File by file, because --symlink-install cannot exclude a folder, and `make setup` leaves
# messages in the checkout that were built for another ROS.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${PROJECT_NAME}/*)
list(FILTER sources EXCLUDE REGEX "^${PROJECT_NAME}/msg/|/__pycache__/|\\.so$")
foreach(source IN LISTS sources)
  get_filename_component(folder "${source}" DIRECTORY)
  install(FILES "${source}" DESTINATION "${PYTHON_INSTALL_DIR}/${folder}")
endforeach()

foreach(folder config launch sim)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}")
    install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME} PATTERN "*.pyc" EXCLUDE)
  endif()
endforeach()

configure_file(cmake/ocular-safety.in ocular-safety @ONLY)
install(PROGRAMS "${PROJECT_BINARY_DIR}/ocular-safety" DESTINATION bin)
install(PROGRAMS "${PROJECT_BINARY_DIR}/ocular-safety" DESTINATION lib/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
