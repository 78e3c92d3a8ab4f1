cmake_minimum_required(VERSION 3.25)
project(trailgate VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# Most of the compiler's time goes on headers, so an optimised build takes each folder as one unit.
# In units so large, GCC's usual budget for inlining runs out before it reaches the smallest calls.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(--param=inline-unit-growth=150)
  endif()
endif()

option(TRAILGATE_TESTS "Build the unit tests" ON)
set(TRAILGATE_SANITIZERS "" CACHE STRING "What follows -fsanitize=; needs Clang")
if(TRAILGATE_SANITIZERS)
  add_compile_options(-gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                      -fsanitize=${TRAILGATE_SANITIZERS})
  add_link_options(-fsanitize=${TRAILGATE_SANITIZERS})
  # Tracing each comparison of a spelling suggestion would take most of the time, and teach nothing.
  set_source_files_properties(src/base/spelling.cc PROPERTIES COMPILE_OPTIONS
                              -fno-sanitize=fuzzer-no-link)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(absl REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(expr_libraries REQUIRED IMPORTED_TARGET gmp libutf8proc)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(libmariadb REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl libcrypto)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

if(TRAILGATE_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
  add_custom_target(unit_tests)
endif()

function(group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# One library for each folder of src/, and one test program for its folder in tests/unit/.
function(trailgate_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(trailgate_${name} STATIC ${sources})
  group_by_folder(trailgate_${name} ${sources})
  target_include_directories(trailgate_${name} PUBLIC src)
  target_compile_definitions(trailgate_${name} PRIVATE TRAILGATE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(trailgate_${name} PUBLIC ${ARGN})

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS tests/unit/${name}/*.cc)
  if(TRAILGATE_TESTS AND tests)
    add_executable(unit_${name} EXCLUDE_FROM_ALL ${tests})
    group_by_folder(unit_${name} ${tests})
    target_include_directories(unit_${name} PRIVATE tests/unit)
    target_compile_definitions(unit_${name} PRIVATE TRAILGATE_DOCS="${PROJECT_SOURCE_DIR}/docs")
    # Optimising test bodies triples their compile time and gains nothing.
    target_compile_options(unit_${name} PRIVATE -O0)
    target_link_libraries(unit_${name} PRIVATE trailgate_${name} GTest::gmock_main)
    add_dependencies(unit_tests unit_${name})
    add_test(NAME ${name} COMMAND unit_${name})
  endif()
endfunction()

# What Manager serves is built into the program, so that the console fetches nothing from outside.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/web
     web/*.html web/*.js web/*.css web/*.svg)
set(asset_names ${web_files} vendor/chart.min.js api/v1/openapi.json)
list(TRANSFORM web_files PREPEND ${PROJECT_SOURCE_DIR}/web/ OUTPUT_VARIABLE asset_files)
list(APPEND asset_files ${CHART_JS} ${PROJECT_SOURCE_DIR}/docs/openapi.json)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} "-DNAMES=${asset_names}" "-DFILES=${asset_files}" -DOUTPUT=assets.cc
          -P ${PROJECT_SOURCE_DIR}/scripts/lib/embed.cmake
  DEPENDS ${asset_files} scripts/lib/embed.cmake
  VERBATIM)
add_library(trailgate_assets STATIC ${PROJECT_BINARY_DIR}/assets.cc)
target_include_directories(trailgate_assets PRIVATE src)
set_target_properties(trailgate_assets PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

trailgate_layer(base fmt::fmt absl::strings absl::time PkgConfig::openssl Threads::Threads)
trailgate_layer(model trailgate_base PkgConfig::xxhash absl::flat_hash_map absl::flat_hash_set
                absl::node_hash_map)
trailgate_layer(db trailgate_model)
trailgate_layer(syntax trailgate_model)
trailgate_layer(expr trailgate_db trailgate_syntax PkgConfig::expr_libraries PkgConfig::xxhash)
trailgate_layer(params trailgate_expr)
trailgate_layer(trail trailgate_model PkgConfig::xxhash)
trailgate_layer(home trailgate_params trailgate_syntax nlohmann_json::nlohmann_json PkgConfig::xxhash)
trailgate_layer(remote trailgate_home trailgate_trail Boost::headers PkgConfig::zstd)
trailgate_layer(mapping trailgate_params trailgate_home)
trailgate_layer(apply trailgate_mapping trailgate_trail)
trailgate_layer(connectors trailgate_db PkgConfig::libmariadb PkgConfig::libpq SQLite::SQLite3
                PkgConfig::xxhash PkgConfig::zlib PkgConfig::zstd
                nlohmann_json::nlohmann_json PkgConfig::expr_libraries PkgConfig::rdkafka
                trailgate_home trailgate_trail)
trailgate_layer(copy trailgate_apply trailgate_connectors PkgConfig::xxhash)
trailgate_layer(process trailgate_copy trailgate_remote)
trailgate_layer(admin trailgate_process)
trailgate_layer(manager trailgate_admin trailgate_assets)
trailgate_layer(cli trailgate_manager PkgConfig::libedit)

add_executable(trailgate src/cli/main.cc)
target_link_libraries(trailgate PRIVATE trailgate_cli)

add_library(c11_threads OBJECT EXCLUDE_FROM_ALL tests/sanitize/c11_threads.cc)
if(TRAILGATE_SANITIZERS)
  target_link_libraries(trailgate PRIVATE c11_threads)
  if(TRAILGATE_TESTS)
    target_link_libraries(unit_connectors PRIVATE c11_threads)
  endif()
endif()

include(packaging/install.cmake)

# They link only in scripts/fuzz, but are always declared so that clang-tidy knows their flags.
add_custom_target(fuzzers)
file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.cc)
foreach(source ${fuzzer_sources})
  get_filename_component(fuzzer ${source} NAME_WE)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${fuzzer} PRIVATE tests/unit)
  target_link_libraries(${fuzzer} PRIVATE trailgate_params trailgate_trail)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})
endforeach()
foreach(name binlog home postgres sql value)
  target_link_libraries(${name}_fuzzer PRIVATE trailgate_connectors)
endforeach()
target_link_libraries(command_fuzzer PRIVATE trailgate_cli)
target_link_libraries(message_fuzzer PRIVATE trailgate_manager)
target_link_libraries(value_fuzzer PRIVATE trailgate_mapping)
target_link_options(parameter_fuzzer PRIVATE LINKER:--wrap=open)

# The fault runner compiles this itself; it is declared so that clang-tidy knows its flags.
file(GLOB torture_sources CONFIGURE_DEPENDS tests/torture/library/*.cc)
add_library(torture_library OBJECT EXCLUDE_FROM_ALL ${torture_sources})
