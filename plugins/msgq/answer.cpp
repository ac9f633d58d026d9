#include "plugins/msgq/answer.hpp"

#include <nlohmann/json.hpp>

namespace mpitcheck::msgq {

namespace mqs {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operation, status, desired_local_rank, desired_global_rank, tag_wild, desired_tag,
                                   desired_length, system_buffer, buffer, actual_local_rank, actual_global_rank,
                                   actual_tag, actual_length)
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShownCommunicator, id, rank, size, name, group, queue_is_known, operations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, rule, subject, expected, actual, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Answer, unavailable, error, fault, library, version, missing_functions,
                                   unknown_fields, communicators)

std::string encode(const Answer& answer)
{
    return nlohmann::json(answer).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Answer decode_answer(const std::string& line)
{
    return nlohmann::json::parse(line).get<Answer>();
}

} // namespace mpitcheck::msgq
