#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "expr/functions.h"

namespace trailgate {
namespace {

constexpr std::int64_t kMaxWidth = 65'535;

// The argument at `index`, or without it the length of the target column.
std::int64_t Width(const Call& call, std::size_t index) {
  const ColumnType* const target = call.Owner().Scope().target;
  if (index < call.Count()) {
    return call.WholeNumber(index, 1, kMaxWidth);
  }
  if (target != nullptr && target->length <= kMaxWidth) {
    return target->length;
  }
  if (call.Owner().OnlyChecking()) {
    return 1;
  }
  throw call.Mistake(
      fmt::format("@{} has no width, and no target column gives it one", call.Written().text),
      "add the width as its last argument");
}

NodePtr CompileFilled(const Call& call, char byte) {
  std::int64_t width = Width(call, 0);
  if (const ColumnType* const target = call.Owner().Scope().target) {
    width = std::min<std::int64_t>(width, target->length);
  }
  return MakeConstant(call.Returning(LogicalType::kBinary), Value(std::string(width, byte)));
}

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* ResizeForDigest(std::string& text, std::size_t size) {
  text.resize(size);
  return reinterpret_cast<unsigned char*>(text.data());
}

void CheckHash(bool succeeded) {
  if (!succeeded) {
    throw Error(ErrorCode::kNotSupported, "OpenSSL refuses to compute this hash",
                "check that its configuration allows SHA-1 and SHA-256");
  }
}

// Setting the key costs more than hashing a short value, so it is done once.
std::shared_ptr<EVP_MAC_CTX> KeyedSha256(std::string_view key) {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> mac(
      EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
  CheckHash(mac != nullptr);
  std::shared_ptr<EVP_MAC_CTX> context(EVP_MAC_CTX_new(mac.get()), EVP_MAC_CTX_free);
  std::string digest = "SHA256";
  const std::array parameters = {
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  CheckHash(context && EVP_MAC_init(context.get(), Bytes(key), key.size(), parameters.data()) == 1);
  return context;
}

// No error repeats what is written here, as it may be the key without its quotes.
std::string ReadKey(const Call& call) {
  const Expression& written = call.Operand(1);
  std::string key;
  if (written.kind == Expression::Kind::kText || written.kind == Expression::Kind::kDoubleQuoted) {
    key = written.text;
  } else if (written.kind == Expression::Kind::kCall && written.text == "GETENV") {
    const NodePtr node = call.Argument(1);
    key = call.Owner().OnlyChecking() ? "unknown" : node->Constant().value_or(Value()).Text();
  }
  if (key.empty()) {
    throw Error(
        ErrorCode::kInvalidInput, "the key of @HMAC_SHA256 must be fixed text, and not empty",
        "write @GETENV('OSVARIABLE', 'NAME'), and put the key in that variable", written.where);
  }
  return key;
}

}  // namespace

NodePtr CompileIdentity(Call& call) {
  return call.Result(0);
}

NodePtr CompileRound(Call& call) {
  std::vector<NodePtr> arguments = Only(call.Number(0));
  const std::int64_t places =
      call.Count() > 1 ? call.WholeNumber(1, -Decimal::kMaxExponent, Decimal::kMaxExponent) : 0;
  NodePtr node = call.Strict(LogicalType::kDecimal, std::move(arguments),
                             [places, rounded = std::make_shared<Decimal>()](StrictCall& given) {
                               rounded->Assign(given.FiniteNumber(0));
                               rounded->Round(places);
                               rounded->Print(given.Scratch());
                               return std::string_view(given.Scratch());
                             });
  node->traits.type.scale = static_cast<std::int32_t>(places);
  return node;
}

NodePtr CompileNumStr(Call& call) {
  return call.Strict(LogicalType::kDecimal, call.Arguments(), [](StrictCall& given) {
    given.FiniteNumber(0).Print(given.Scratch());
    return std::string_view(given.Scratch());
  });
}

NodePtr CompileStrNum(Call& call) {
  std::vector<NodePtr> arguments = Only(call.Number(0));
  const std::string_view alignment = call.Keyword(1, {"LEFT", "LEFTSPACE", "RIGHT", "RIGHTZERO"});
  const std::int64_t width = alignment == "LEFT" && call.Count() < 3 ? 0 : Width(call, 2);
  return call.Strict(LogicalType::kText, std::move(arguments), [=](StrictCall& given) {
    std::string& text = given.Scratch();
    given.FiniteNumber(0).Print(text);
    const std::int64_t sign = text.starts_with('-') ? 1 : 0;
    const std::int64_t padding = std::max<std::int64_t>(width + sign - std::ssize(text), 0);
    if (alignment == "RIGHTZERO") {
      text.insert(sign, padding, '0');
    } else if (alignment != "LEFT") {
      text.insert(alignment == "RIGHT" ? 0 : text.size(), padding, ' ');
    }
    return std::string_view(text);
  });
}

NodePtr CompileNumBin(Call& call) {
  NodePtr node = call.Strict(LogicalType::kInteger, call.Arguments(), [](StrictCall& given) {
    const std::string_view bytes = given.Text(0);
    std::uint64_t number = 0;
    if (bytes.empty() || bytes.size() > sizeof number) {
      throw given.Invalid(fmt::format("@NUMBIN takes 1 to 8 bytes, but was given {}", bytes.size()),
                          "choose the bytes with @STREXT");
    }
    for (const char byte : bytes) {
      number = (number << 8U) | static_cast<unsigned char>(byte);
    }
    return given.Append(std::to_string(number));
  });
  node->traits.type.native = TypeOf(LogicalType::kDecimal).native;
  return node;
}

NodePtr CompileBinary(Call& call) {
  return call.Strict(LogicalType::kBinary, call.Arguments(),
                     [](StrictCall& given) { return given.Text(0); });
}

NodePtr CompileBinToHex(Call& call) {
  return call.Strict(LogicalType::kText, call.Arguments(), [](StrictCall& given) {
    return given.Append(UpperCase(ToHex(given.Text(0))));
  });
}

NodePtr CompileHexToBin(Call& call) {
  return call.Strict(LogicalType::kBinary, call.Arguments(), [](StrictCall& given) {
    const std::string_view digits = WithoutOuterSpaces(given.Text(0));
    if (digits.size() % 2 != 0 ||
        digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
      throw given.Invalid(fmt::format("{} is not hexadecimal text", Shown(digits)),
                          "give two of the digits 0-9 and A-F for each byte");
    }
    return given.Append(FromHex(digits));
  });
}

NodePtr CompileBinToBase64(Call& call) {
  return call.Strict(LogicalType::kText, call.Arguments(), [](StrictCall& given) {
    return given.Append(absl::Base64Escape({given.Text(0).data(), given.Text(0).size()}));
  });
}

NodePtr CompileSha1(Call& call) {
  return call.Strict(LogicalType::kBinary, call.Arguments(), [](StrictCall& given) {
    unsigned char* const digest = ResizeForDigest(given.Scratch(), SHA_DIGEST_LENGTH);
    CheckHash(SHA1(Bytes(given.Text(0)), given.Text(0).size(), digest) != nullptr);
    return std::string_view(given.Scratch());
  });
}

NodePtr CompileHmacSha256(Call& call) {
  std::vector<NodePtr> arguments = Only(call.Argument(0));
  return call.Strict(
      LogicalType::kBinary, std::move(arguments),
      [keyed = KeyedSha256(ReadKey(call))](StrictCall& given) {
        unsigned char* const digest = ResizeForDigest(given.Scratch(), SHA256_DIGEST_LENGTH);
        std::size_t size = 0;
        CheckHash(EVP_MAC_init(keyed.get(), nullptr, 0, nullptr) == 1 &&
                  EVP_MAC_update(keyed.get(), Bytes(given.Text(0)), given.Text(0).size()) == 1 &&
                  EVP_MAC_final(keyed.get(), digest, &size, SHA256_DIGEST_LENGTH) == 1);
        return std::string_view(given.Scratch());
      });
}

NodePtr CompileHighVal(Call& call) {
  return CompileFilled(call, '\xFF');
}

NodePtr CompileLowVal(Call& call) {
  return CompileFilled(call, '\0');
}

}  // namespace trailgate
