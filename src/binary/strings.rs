//! Literal strings: UTF-8, ended by a zero byte, four bytes to a word with the first in the low bits.

/// The string at the start of `words`. Bytes that are not UTF-8 become U+FFFD.
pub fn decode_string(words: &[u32]) -> String {
    String::from_utf8(string_bytes(words))
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The bytes of the string at the start of `words`.
pub fn string_bytes(words: &[u32]) -> Vec<u8> {
    let words = &words[..string_length(words).unwrap_or(words.len())];
    let mut bytes = words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened();
    let last_word = bytes.len().saturating_sub(4);
    bytes.truncate(last_word + bytes[last_word..].iter().take_while(|&&byte| byte != 0).count());
    bytes
}

pub fn encode_string(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    (0..=bytes.len() / 4)
        .map(|word| bytes[word * 4..].iter().take(4).rev().fold(0, |packed, &b| packed << 8 | u32::from(b)))
}

/// How many words the string at the start of `words` takes, if it ends.
pub(super) fn string_length(words: &[u32]) -> Option<usize> {
    let has_zero_byte = |&word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    words.iter().position(has_zero_byte).map(|last| last + 1)
}
