# Passed as CMAKE_PROJECT_INCLUDE when ROS comes from wheels. Their Python targets name include
# folders of the machine that built them, which CMake refuses.
function(clear_foreign_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
  endforeach()
endfunction()

cmake_language(DEFER CALL clear_foreign_includes)
