# cumem_view_of_folder(NAME VARIABLE)
# Gives an include path that reaches the current folder and no other: a tree in the build folder
# that holds one link.
function(cumem_view_of_folder name variable)
  set(view ${PROJECT_BINARY_DIR}/include/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  get_filename_component(parent ${view}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${folder} SYMBOLIC)
  set(${variable} ${view} PARENT_SCOPE)
endfunction()

# cumem_layer(NAME USES library... SOURCES file...)
# Makes the current folder a library that sees its own headers and those of what it uses, and no
# others.
function(cumem_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;SOURCES")
  add_library(${name} STATIC ${layer_SOURCES})
  target_link_libraries(${name} PUBLIC ${layer_USES})
  cumem_view_of_folder(${name} view)
  target_include_directories(${name} PUBLIC ${view})
endfunction()

# Nothing calls a family, a memory kind or a route, so the linker must be told to keep them.
function(cumem_link_all_layers name)
  target_link_libraries(${name} PRIVATE cumem_families cumem_doctor)
  set_property(TARGET ${name} PROPERTY LINK_LIBRARY_OVERRIDE
               WHOLE_ARCHIVE,cumem_families,cumem_strategies)
endfunction()

# cumem_program(NAME file...)
# The whole program, with the families, memory kinds and routes that the files add.
function(cumem_program name)
  add_executable(${name} $<TARGET_OBJECTS:cumem_main> ${ARGN})
  cumem_link_all_layers(${name})
endfunction()
