#include "bench/doctor/answer_text.h"

#include <algorithm>

#include "bench/platform/text.h"

namespace cumem {
namespace {

std::string paragraph(const std::string& label, const std::string& body) {
  constexpr std::size_t kWidth = 100;
  constexpr std::size_t kIndent = 11;
  std::string text;
  std::string line = fmt::format("{:<{}}", "   " + label, kIndent);
  for (const std::string& word : split(printable(body), ' ')) {
    if (line.size() + word.size() >= kWidth) {
      text += line + '\n';
      line.assign(kIndent, ' ');
    }
    line.append(" ").append(word);
  }
  return text + line + '\n';
}

}  // namespace

std::string answer_as_text(std::size_t number, const Question& question, const Observations& found,
                           const Answer& answer) {
  std::size_t name_width = 0;
  std::size_t outcome_width = 0;
  for (const Experiment& experiment : question.experiments) {
    name_width = std::max(name_width, experiment.name.size() + 2);
    outcome_width = std::max(outcome_width, found.at(experiment.name).outcome.size() + 2);
  }
  std::string text = fmt::format("\n{}. {}\n\n{}{}{}\n", number, question.text,
                                 paragraph("Answer:", answer.answer), paragraph("Why:", answer.why),
                                 paragraph("To do:", answer.advice));
  for (const Experiment& experiment : question.experiments) {
    const Observation& observation = found.at(experiment.name);
    text += fmt::format("   {:<{}}{:<{}}{}\n", experiment.name, name_width, observation.outcome,
                        outcome_width, printable(observation.detail));
  }
  return text;
}

Json answer_as_json(const Question& question, const Observations& found, const Answer& answer) {
  Json experiments = Json::array();
  for (const Experiment& experiment : question.experiments) {
    const Observation& observation = found.at(experiment.name);
    experiments.push_back({{"name", fmt::format("doctor/{}/{}", question.id, experiment.name)},
                           {"outcome", observation.outcome},
                           {"good", observation.good},
                           {"detail", observation.detail},
                           {"figures", observation.figures}});
  }
  return {{"id", question.id}, {"question", question.text}, {"answer", answer.answer},
          {"why", answer.why}, {"advice", answer.advice},   {"experiments", experiments}};
}

}  // namespace cumem
