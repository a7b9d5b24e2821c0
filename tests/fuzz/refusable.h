#pragma once

#include <stdexcept>

// Refusing the input is a good outcome. Any other exception ends the run.
template <class Use>
void refusable(const Use& use) {
  try {
    use();
  } catch (const std::invalid_argument&) {
    return;
  }
}
