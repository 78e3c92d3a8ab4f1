#pragma once

#include <string_view>

// All that an expression may have on a target, besides literals and its table's columns.
namespace trailgate::mysql::ddl {

inline constexpr std::string_view kOperators =
    "( ) , + - * / % = < > <= >= <> != <=> << >> & | ^ ~ ! && || -> ->>";

inline constexpr std::string_view kExpressionWords =
    "and or xor not is in between like escape regexp rlike sounds div mod null true false unknown "
    "case when then else end collate binary as using from for leading trailing both interval "
    "member of array returning on empty error default signed unsigned int integer char character "
    "nchar varchar set charset decimal double float real json date time datetime timestamp "
    "microsecond second minute hour day week month quarter year second_microsecond "
    "minute_microsecond minute_second hour_microsecond hour_second hour_minute day_microsecond "
    "day_second day_minute day_hour year_month";

inline constexpr std::string_view kPartitionWords =
    "partition partitions subpartition subpartitions by linear hash key range list columns "
    "algorithm values less than maxvalue comment max_rows min_rows into if exists";

inline constexpr std::string_view kClockFunctions =
    "now current_timestamp localtime localtimestamp curdate current_date curtime current_time "
    "utc_timestamp utc_date utc_time unix_timestamp";

inline constexpr std::string_view kVolatileFunctions =
    "uuid uuid_short uuid_v4 uuid_v7 sys_guid rand random_bytes sysdate connection_id user "
    "current_user session_user system_user current_role database schema version";

// Those that need no parentheses.
inline constexpr std::string_view kBareFunctions =
    "current_timestamp localtime localtimestamp current_date current_time utc_timestamp utc_date "
    "utc_time current_user current_role";

inline constexpr std::string_view kPureFunctions =
    "if ifnull nullif coalesce isnull nvl nvl2 greatest least cast convert "
    // Numbers
    "abs acos asin atan atan2 bit_count ceil ceiling conv cos cot crc32 crc32c degrees exp floor "
    "ln log log10 log2 pi pow power radians round sign sin sqrt tan truncate "
    // Strings
    "ascii bin bit_length char char_length character_length chr concat concat_ws elt export_set "
    "field find_in_set format from_base64 hex insert instr lcase left length lengthb locate lower "
    "lpad ltrim make_set md5 mid natural_sort_key oct octet_length ord position quote regexp_instr "
    "regexp_like regexp_replace regexp_substr repeat replace reverse right rpad rtrim sha sha1 "
    "sha2 soundex space strcmp substr substring substring_index to_base64 trim ucase unhex upper "
    "compress uncompress extractvalue bin_to_uuid uuid_to_bin is_uuid inet_aton inet_ntoa "
    "inet6_aton inet6_ntoa is_ipv4 is_ipv6 "
    // Times
    "adddate addtime convert_tz date_add date_format date_sub datediff dayname dayofmonth "
    "dayofweek dayofyear extract from_days from_unixtime last_day makedate maketime monthname "
    "period_add period_diff sec_to_time str_to_date subdate subtime time_format time_to_sec "
    "timediff timestampadd timestampdiff to_days to_seconds weekday weekofyear yearweek "
    // JSON
    "json_array json_array_append json_compact json_contains json_contains_path json_depth "
    "json_exists json_extract json_insert json_keys json_length json_merge_patch "
    "json_merge_preserve json_object json_overlaps json_query json_quote json_remove json_replace "
    "json_schema_valid json_search json_set json_type json_unquote json_valid json_value "
    // Geometry
    "point linestring polygon geomfromtext st_area st_astext st_centroid st_distance st_envelope "
    "st_geohash st_geomfromgeojson st_geomfromtext st_geomfromwkb st_isvalid st_latitude "
    "st_length st_longitude st_pointfromtext st_srid st_x st_y";

}  // namespace trailgate::mysql::ddl
