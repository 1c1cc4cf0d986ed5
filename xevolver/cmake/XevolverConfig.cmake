#[[
xevolver_transform(<target> [SYSTEM <name>] [AUTO] [RULES <file>...] [SOURCES <file or folder>...])

Has the target compile its Fortran and C sources as Xevolver transforms them. Call it in the target's own
folder, once the target has its sources and libraries. SOURCES is where more of the project's modules are.
SYSTEM defaults to the variable XEV_SYSTEM, and AUTO to XEV_AUTO.
]]
cmake_policy(VERSION 3.20...3.25)
find_program(XEVOLVER_WRAPPER xevfc REQUIRED)
set(XEV_SYSTEM "$ENV{XEV_SYSTEM}" CACHE STRING "The system that Xevolver generates code for")
set(XEV_AUTO "$ENV{XEV_AUTO}" CACHE BOOL "Whether Xevolver also takes the loop nests without a directive")

function(xevolver_transform target)
  cmake_parse_arguments(PARSE_ARGV 1 given AUTO SYSTEM "RULES;SOURCES")
  if(given_UNPARSED_ARGUMENTS OR given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "xevolver_transform: bad use of ${given_UNPARSED_ARGUMENTS}${given_KEYWORDS_MISSING_VALUES}")
  endif()
  get_target_property(home ${target} SOURCE_DIR)
  get_property(is_done TARGET ${target} PROPERTY XEVOLVER_SOURCES SET)
  if(is_done OR NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "xevolver_transform: call it once for ${target}, in ${home}")
  endif()

  if(NOT given_SYSTEM)
    set(given_SYSTEM "${XEV_SYSTEM}")
  endif()
  set(options "--system=${given_SYSTEM}")
  if(given_AUTO OR XEV_AUTO)
    list(APPEND options --auto)
  endif()
  list(TRANSFORM given_RULES PREPEND --rules=)
  list(TRANSFORM given_SOURCES PREPEND --sources=)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/xevolver/${target}")
  list(APPEND options ${given_RULES} ${given_SOURCES} "--sources=@${folder}/project.lines")
  _xevolver_project(${target} project)
  list(JOIN project "\n" project)
  file(GENERATE OUTPUT "${folder}/project.lines" CONTENT "${project}\n")

  _xevolver_sources(${target} originals others)
  set_property(TARGET ${target} PROPERTY XEVOLVER_SOURCES "${originals}")
  set_property(TARGET ${target} PROPERTY SOURCES "${others}")
  set(headers "")
  foreach(other IN LISTS others)
    get_source_file_property(is_generated "${other}" GENERATED)
    if(is_generated)
      list(APPEND headers "${other}")
    endif()
  endforeach()
  _xevolver_survey(${target} "${folder}" "${options}")
  foreach(original IN LISTS originals)
    _xevolver_generate(${target} "${original}" "${folder}" "${options}" "${headers}")
  endforeach()
endfunction()

# Every source is transformed again when the set of files whose directives may change others has changed.
# The step has a target of its own, since Make has no rule for a byproduct.
function(_xevolver_survey target folder options)
  add_custom_command(
    OUTPUT "${folder}/stamp"
    BYPRODUCTS "${folder}/crossing"
    COMMAND "${XEVOLVER_WRAPPER}" ${options} "--survey=${folder}"
    DEPENDS "${folder}/project.lines"
    DEPFILE "${folder}/stamp.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Surveying the directives of ${target}"
    VERBATIM)
  add_custom_target(${target}_xevolver DEPENDS "${folder}/stamp")
  add_dependencies(${target} ${target}_xevolver)
endfunction()

# A target's Fortran and C sources in full, and the rest as they are written.
function(_xevolver_sources target originals_name others_name)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_target_property(home ${target} SOURCE_DIR)
  set(originals "")
  set(others "")
  foreach(source IN LISTS sources)
    if(NOT source MATCHES "\\.(c|[fF](or|OR|tn|TN|pp|PP|77|90|95|03|08|18)?|cuf|CUF)($|>)")
      list(APPEND others "${source}")
    elseif(source MATCHES "\\$<|>$")
      message(WARNING "Xevolver leaves out ${source}: choose it with if(), not with a generator expression")
      list(APPEND others "${source}")
    elseif(home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      get_source_file_property(path "${source}" LOCATION)
      get_source_file_property(is_header "${source}" HEADER_FILE_ONLY)
      if(is_header)
        list(APPEND others "${source}")
      else()
        list(APPEND originals "${path}")
      endif()
    else()
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${home}" NORMALIZE)
      list(APPEND originals "${source}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES originals)
  set(${originals_name} "${originals}" PARENT_SCOPE)
  set(${others_name} "${others}" PARENT_SCOPE)
endfunction()

# The original sources of a target and of all that it links.
function(_xevolver_project target result)
  set(pending ${target})
  set(seen "")
  set(project "")
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending next)
    if(TARGET "${next}" AND NOT next IN_LIST seen)
      list(APPEND seen ${next})
      get_property(originals TARGET ${next} PROPERTY XEVOLVER_SOURCES)
      if(NOT originals)
        _xevolver_sources(${next} originals others)
      endif()
      get_property(linked TARGET ${next} PROPERTY LINK_LIBRARIES)
      get_property(passed_on TARGET ${next} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${linked} ${passed_on})
      list(APPEND project ${originals})
    endif()
  endwhile()
  set(${result} "${project}" PARENT_SCOPE)
endfunction()

function(_xevolver_generate target original folder options headers)
  string(MD5 key "${original}")
  string(SUBSTRING ${key} 0 8 key)
  set(stage "${folder}/${key}")
  set(output "${stage}${original}")
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS Fortran_FORMAT Fortran_PREPROCESS
                   INCLUDE_DIRECTORIES LANGUAGE OBJECT_DEPENDS OBJECT_OUTPUTS SKIP_PRECOMPILE_HEADERS)
    get_property(own_${property} SOURCE "${original}" PROPERTY ${property})
    if(NOT "${own_${property}}" STREQUAL "")
      set_property(SOURCE "${output}" PROPERTY ${property} "${own_${property}}")
    endif()
  endforeach()
  set(language Fortran)
  if(original MATCHES "\\.c$")
    set(language C)
  endif()

  # The flags that the compiler will get. Only file(GENERATE) knows the language that they may depend on.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  # Lists go one word to a line, since a generator expression cannot quote them.
  separate_arguments(words UNIX_COMMAND "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${build_type}}")
  list(JOIN words "\n" words)
  foreach(pair "INCLUDE_DIRECTORIES;-I" "COMPILE_DEFINITIONS;-D" "COMPILE_OPTIONS;")
    list(POP_FRONT pair property prefix)
    set(values "$<TARGET_PROPERTY:${target},${property}>;${own_${property}}")
    if(prefix STREQUAL "-I")
      set(values "${own_${property}};$<TARGET_PROPERTY:${target},${property}>")
    endif()
    string(APPEND words "\n$<$<BOOL:$<JOIN:${values},>>:${prefix}$<JOIN:${values},\n${prefix}>>")
  endforeach()
  set(flags "$<TARGET_PROPERTY:${target},COMPILE_FLAGS> ${own_COMPILE_FLAGS}")
  if(CMAKE_INCLUDE_CURRENT_DIR)
    string(PREPEND words "-I${CMAKE_CURRENT_BINARY_DIR}\n-I${CMAKE_CURRENT_SOURCE_DIR}\n")
  endif()
  foreach(property Fortran_FORMAT Fortran_PREPROCESS)
    if("${own_${property}}" STREQUAL "")
      get_property(own_${property} TARGET ${target} PROPERTY ${property})
    endif()
  endforeach()
  if(own_Fortran_FORMAT MATCHES "^(FIXED|FREE)$")
    string(TOLOWER " -f${own_Fortran_FORMAT}-form" form)
    string(APPEND flags "${form}")
  endif()
  if(own_Fortran_PREPROCESS OR ("${own_Fortran_PREPROCESS}" STREQUAL "" AND CMAKE_GENERATOR MATCHES Ninja))
    string(APPEND flags " -cpp")
  endif()
  set(file "${stage}/flags$<CONFIG>")
  file(GENERATE OUTPUT "${file}" CONTENT "${flags}\n" CONDITION "$<COMPILE_LANGUAGE:${language}>")
  file(GENERATE OUTPUT "${file}.lines" CONTENT "${words}\n" CONDITION "$<COMPILE_LANGUAGE:${language}>")

  # The stamp says when the step last ran, so that an unchanged output can keep its time.
  cmake_path(RELATIVE_PATH original BASE_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_VARIABLE shown)
  add_custom_command(
    OUTPUT "${stage}/stamp"
    BYPRODUCTS "${output}"
    COMMAND "${XEVOLVER_WRAPPER}" ${options} "--generate=${stage}"
            "${CMAKE_${language}_COMPILER}" "@${file}.lines" "@${file}" "${original}"
    DEPENDS "${original}" "${file}.lines" "${file}" "${folder}/project.lines" "${folder}/crossing"
            ${headers} ${own_OBJECT_DEPENDS}
    DEPFILE "${stage}/stamp.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Transforming ${shown}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}" "${stage}/stamp")
endfunction()
