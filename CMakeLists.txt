cmake_minimum_required(VERSION 3.18...4.0)
project(weald LANGUAGES CXX)

option(WEALD_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# Most of the time to compile or lint a file goes on the standard headers, so each folder is one
# unit. Kernels for another instruction set stay apart. clang-tidy's analyser looks inside the
# included files only if the unit has this name.
function(add_unit sources folder)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  set(apart ${files})
  list(FILTER apart INCLUDE REGEX "_avx")
  list(FILTER files EXCLUDE REGEX "_avx")
  list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n")
  list(JOIN files "" text)
  get_filename_component(name ${folder} NAME)
  file(CONFIGURE OUTPUT UnifiedSource_${name}.cpp CONTENT "${text}")
  set(${sources} ${${sources}} ${apart} ${PROJECT_BINARY_DIR}/UnifiedSource_${name}.cpp PARENT_SCOPE)
endfunction()

file(GLOB core_folders CONFIGURE_DEPENDS core/*)
foreach(folder ${core_folders})
  add_unit(core_sources ${folder})
endforeach()
add_library(weald_core STATIC ${core_sources})
target_include_directories(weald_core PUBLIC core .)
target_link_libraries(weald_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# A fused multiply-add rounds differently, and one seed must give one forest on every CPU.
# Nothing reads the floating-point flags or errno, and keeping them stops loops from vectorising.
target_compile_options(weald_core PUBLIC
  -ffp-contract=off -fno-trapping-math -fno-math-errno
  -Wall -Wextra -Wshadow $<$<BOOL:${WEALD_WERROR}>:-Werror>)

add_unit(binding_sources ${PROJECT_SOURCE_DIR}/bindings/python)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${binding_sources})
target_link_libraries(_core PRIVATE weald_core)
install(TARGETS _core LIBRARY DESTINATION weald)

# R builds the CUDA library too, so its rules are in a Makefile. The links spare it any odd path.
find_program(WEALD_NVCC nvcc)
find_program(WEALD_MAKE NAMES gmake make)
if(WEALD_NVCC AND WEALD_MAKE)
  foreach(folder core cuda)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
  endforeach()
  add_custom_target(weald_cuda ALL ${WEALD_MAKE} -s -f cuda/Makefile CORE=core NVCC=${WEALD_NVCC}
    WERROR=${WEALD_WERROR} LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
  install(FILES ${PROJECT_BINARY_DIR}/libweald_cuda.so DESTINATION weald OPTIONAL)
endif()
