# One CTest test: records a subject on the reference, checks it on the library, and explains the
# first difference. CMakeLists.txt at the top gives the variables.
file(REMOVE_RECURSE "${FOLDER}")
file(MAKE_DIRECTORY "${FOLDER}/expected" "${FOLDER}/checked" "${FOLDER}/explained")
set(common --np ${NP} --seed ${SEED})
set(selection --profile ${PROFILE} --only ${SUBJECT})

execute_process(COMMAND ${ORACLE} ${common} ${selection}
  --out "${FOLDER}/expected" --record "${FOLDER}/expected" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${LIBRARY} ${common} ${selection}
  --out "${FOLDER}/checked" --check "${FOLDER}/expected"
  INPUT_FILE /dev/null RESULT_VARIABLE status)

# Launchers exit 0 after all sorts of failures, so the ranks' own records decide.
file(GLOB files "${FOLDER}/checked/rank-*.jsonl")
set(records "")
foreach(file IN LISTS files)
  file(READ "${file}" text)
  string(APPEND records "${text}")
endforeach()
string(REGEX MATCHALL "\"event\": \"end\"" ends "${records}")
list(LENGTH ends ended)

if(records MATCHES "\"(differs|wrong|failed_call)\", \"test\": \"([^\"]+)\", \"case\": ([0-9]+)")
  set(failure "${CMAKE_MATCH_2}:${CMAKE_MATCH_3}")
  file(WRITE "${FOLDER}/plan" "${CMAKE_MATCH_2} ${CMAKE_MATCH_3} 1 0\n")
  execute_process(COMMAND ${ORACLE} ${common} --plan "${FOLDER}/plan"
    --out "${FOLDER}/explained" --explain "${FOLDER}/checked")
  file(GLOB files "${FOLDER}/explained/rank-*.jsonl")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(REGEX MATCHALL "\"message\": [^\n]*" messages "${text}")
    string(REGEX REPLACE "\"message\": \"|\"};?" "\n" messages "${messages}")
    string(REPLACE "\\u000a" "\n" messages "${messages}")
    message("${messages}")
  endforeach()
  message(FATAL_ERROR "${failure} failed; the records are in ${FOLDER}/checked.")
elseif(NOT status EQUAL 0 OR NOT ended EQUAL NP)
  message(FATAL_ERROR "${ended} of ${NP} ranks finished, and the launcher's status is ${status}.")
endif()
