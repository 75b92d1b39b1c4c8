// A JSON value, with a small reader: the standard library has none.
#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct Json {
    bool null = false;
    bool boolean = false;
    double number = 0;
    std::string string;
    std::vector<Json> items;         // An array's items, or an object's values.
    std::vector<std::string> names;  // An object's names, in the same order.

    // An object's field; a JSON null if it has none of that name.
    const Json& operator[](std::string_view name) const {
        static const Json missing{true};
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (names[i] == name) return items[i];
        }
        return missing;
    }

    int integer() const { return static_cast<int>(number); }
};

class JsonReader {
public:
    explicit JsonReader(std::string text) : text_(std::move(text)) {}

    Json value() {
        Json json;
        if (take("{")) read_fields(json);
        else if (take("[")) read_items(json);
        else if (take("\"")) json.string = string();
        else if (take("true")) json.boolean = true;
        else if (take("null")) json.null = true;
        else if (!take("false")) json.number = number();
        return json;
    }

private:
    void read_fields(Json& object) {
        while (!take("}")) {
            if (!object.items.empty()) expect(",");
            object.names.push_back(value().string);
            expect(":");
            object.items.push_back(value());
        }
    }

    void read_items(Json& array) {
        while (!take("]")) {
            if (!array.items.empty()) expect(",");
            array.items.push_back(value());
        }
    }

    double number() {
        const char* start = text_.c_str() + at_;
        char* end;
        const double number = std::strtod(start, &end);
        if (end == start) throw std::runtime_error("expected a value in " + text_);
        at_ += end - start;
        return number;
    }

    std::string string() {
        std::string string;
        for (char next; (next = text_.at(at_++)) != '"';) string += next == '\\' ? escaped() : next;
        return string;
    }

    // An escape beyond ASCII reads as '?'. Only text meant for people has any.
    char escaped() {
        const char letter = text_.at(at_++);
        if (letter == 'u') {
            const int code = std::stoi(text_.substr(at_, 4), nullptr, 16);
            at_ += 4;
            return code < 128 ? static_cast<char>(code) : '?';
        }
        const auto control = std::string_view("bfnrt").find(letter);
        return control == std::string_view::npos ? letter : "\b\f\n\r\t"[control];
    }

    bool take(std::string_view token) {
        at_ = text_.find_first_not_of(" \t\r\n", at_);
        if (text_.compare(at_, token.size(), token) != 0) return false;
        at_ += token.size();
        return true;
    }

    void expect(const std::string& token) {
        if (!take(token)) throw std::runtime_error("expected " + token + " in " + text_);
    }

    std::string text_;
    std::size_t at_ = 0;
};
