// Shortens a list for as long as it still shows a fault.
#pragma once

#include "harness/steps/steps.hpp"

#include <algorithm>
#include <functional>

namespace mpitcheck::explore {

/// Takes out halves, then quarters, and so on down to single items. `shows` may shorten a list further as it tries it.
template <class Item, class Test>
std::vector<Item> without_needless(std::vector<Item> items, const Test& shows)
{
    for (std::size_t chunk = std::max<std::size_t>(1, items.size() / 2); !items.empty();) {
        const std::size_t before = items.size();
        // From the end, since later items depend on earlier ones.
        for (std::size_t end = items.size(); end > 0;) {
            const std::size_t begin = end - std::min(end, chunk);
            std::vector<Item> fewer = items;
            fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(begin),
                        fewer.begin() + static_cast<std::ptrdiff_t>(end));
            if (shows(fewer))
                items = std::move(fewer);
            end = std::min(begin, items.size());
        }
        if (chunk == 1 && items.size() == before)
            break;
        chunk = std::max<std::size_t>(1, std::min(chunk, items.size()) / 2);
    }
    return items;
}

/// Runs a program, and says whether it has the finding. Once its time is up, it says no.
using Shows = std::function<bool(const Steps&)>;

/// `failing` counts from 1; any other number stands for the closing that follows the last step.
Steps shorten(const Steps& steps, int failing, const Shows& shows);

} // namespace mpitcheck::explore
