# Each folder here declares the wire types that the filter needs from a ROS package that has no
# wheel. setup.py builds every folder with this file; colcon builds none.
cmake_minimum_required(VERSION 3.20)
project(${STAND_IN})

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv action/*.action)

# A field's type names its package.
set(dependencies "")
foreach(interface IN LISTS interfaces)
  file(STRINGS "${interface}" fields REGEX "^[a-z0-9_]+/")
  list(TRANSFORM fields REPLACE "/.*" "")
  list(APPEND dependencies ${fields})
endforeach()
list(REMOVE_DUPLICATES dependencies)
list(REMOVE_ITEM dependencies ${PROJECT_NAME})

foreach(package ament_cmake rosidl_default_generators ${dependencies})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${dependencies})
ament_package()
