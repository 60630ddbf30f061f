#pragma once

#include "bench/doctor/question.h"
#include "bench/harness/json.h"

namespace cumem {

std::string answer_as_text(std::size_t number, const Question& question, const Observations& found,
                           const Answer& answer);
Json answer_as_json(const Question& question, const Observations& found, const Answer& answer);

}  // namespace cumem
