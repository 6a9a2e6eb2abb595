"""The site's own words and dates, in each language that it speaks."""

import datetime
from dataclasses import dataclass

from babel.dates import format_date, format_datetime


@dataclass(frozen=True)
class Words:
    language: str
    locale: str
    full_date_pattern: str
    date_pattern: str
    day_pattern: str
    month_pattern: str
    time_pattern: str
    skip: str
    navigation: str
    latest: str
    archive: str
    feed: str
    languages: str
    contents: str
    quoted: str
    supported: str
    with_edits: str
    supported_with_edits: str
    edited: str
    edited_translated: str
    edited_in_translation: str
    translated_from: str
    translated_by_editor: str
    converted_from: str
    based_on: str
    original: str
    original_inline: str
    written: str
    written_and_translated: str
    translation: str
    translation_of: str
    translation_by_editor: str
    partly_by_editor: str
    conversion: str
    uncredited_translation: str
    not_translated: str
    sources: str
    more_sources: str
    source_link: str
    corrected: str
    correction: str
    withdrawn: str
    withdrawal: str
    nearby: str
    previous: str
    next: str
    permalink: str
    by_month: str
    colophon: str

    def full_date(self, date: datetime.date) -> str:
        return format_date(date, self.full_date_pattern, self.locale)

    def date(self, date: datetime.date) -> str:
        return format_date(date, self.date_pattern, self.locale)

    def day(self, date: datetime.date) -> str:
        return format_date(date, self.day_pattern, self.locale)

    def month(self, date: datetime.date) -> str:
        return format_date(date, self.month_pattern, self.locale)

    def month_name(self, date: datetime.date) -> str:
        return format_date(date, "LLL", self.locale)

    def time(self, time: datetime.datetime) -> str:
        return format_datetime(time, self.time_pattern, datetime.UTC, self.locale)


ENGLISH = Words(
    language="en",
    locale="en_US",
    full_date_pattern="EEEE d MMMM y",
    date_pattern="d MMMM y",
    day_pattern="EEE d MMM y",
    month_pattern="LLLL y",
    time_pattern="d MMMM y 'at' HH:mm 'UTC'",
    skip="Skip to the content",
    navigation="Site",
    latest="Latest",
    archive="Archive",
    feed="Feed",
    languages="Language",
    contents="In this edition",
    quoted="Every sentence is quoted from its source. Follow the number to read it there.",
    supported="Every sentence rests on a passage in its source. Follow the number to read it there.",
    with_edits="Sentences are quoted from their sources unless marked as the editor’s. Each number leads to one.",
    supported_with_edits="Sentences rest on their sources unless marked as the editor’s. Each number leads to one.",
    edited="The editor’s words",
    edited_translated="The editor’s words, translated by a model",
    edited_in_translation="The editor’s words, translated",
    translated_from="Translated from {publisher}",
    translated_by_editor="Translated from {publisher} by the editor",
    converted_from="{publisher}, converted to this script",
    based_on="Based on {publisher}",
    original="The source’s words",
    original_inline="The source’s words: “{quote}”",
    written="Written by a language model ({model}).",
    written_and_translated="Written by a language model ({model}), and machine-translated.",
    translation="Translated by a language model.",
    translation_of="Translated from {language} by a language model.",
    translation_by_editor="Translated by the editor.",
    partly_by_editor="The editor translated part of it.",
    conversion="Converted from the other Chinese script by a program, with no change of words.",
    uncredited_translation="This is a translation.",
    not_translated="This topic is not available in {language}.",
    sources="Sources",
    more_sources="{count} more sources",
    source_link="Source {number}: {publisher}",
    corrected="Corrected",
    correction="This is version {version} of this edition, issued on {time}.",
    withdrawn="Withdrawn",
    withdrawal="This edition was withdrawn on {time}.",
    nearby="Other editions",
    previous="Previous edition",
    next="Next edition",
    permalink="Permanent link",
    by_month="By month",
    colophon="Quoted text belongs to its publishers.",
)

TRADITIONAL_CHINESE = Words(
    language="zh-Hant",
    locale="zh_TW",
    full_date_pattern="y年M月d日 EEEE",
    date_pattern="y年M月d日",
    day_pattern="y年M月d日 EEE",
    month_pattern="y年M月",
    time_pattern="y年M月d日 HH:mm（'UTC'）",
    skip="跳至主要內容",
    navigation="網站導覽",
    latest="最新一期",
    archive="過往各期",
    feed="訂閱",
    languages="語言",
    contents="本期內容",
    quoted="每句皆引自原始報導，點選編號可讀原文。",
    supported="每句皆以原始報導為據，點選編號可讀原文。",
    with_edits="除標明由編輯撰寫者外，每句皆引自原始報導，點選編號可讀原文。",
    supported_with_edits="除標明由編輯撰寫者外，每句皆以原始報導為據，點選編號可讀原文。",
    edited="編輯撰寫",
    edited_translated="編輯撰寫，模型翻譯",
    edited_in_translation="編輯撰寫，經翻譯",
    translated_from="譯自 {publisher}",
    translated_by_editor="編輯譯自 {publisher}",
    converted_from="{publisher}（簡繁轉換）",
    based_on="依據 {publisher}",
    original="來源原文",
    original_inline="來源原文：「{quote}」",
    written="本則由語言模型（{model}）撰寫。",
    written_and_translated="本則由語言模型（{model}）撰寫，並經機器翻譯。",
    translation="本則由語言模型翻譯。",
    translation_of="本則由語言模型譯自{language}。",
    translation_by_editor="本則由編輯翻譯。",
    partly_by_editor="部分內容由編輯翻譯。",
    conversion="本則經程式簡繁轉換，用詞未改。",
    uncredited_translation="本則為譯文。",
    not_translated="本則沒有{language}版。",
    sources="資料來源",
    more_sources="其他{count}則來源",
    source_link="來源 {number}：{publisher}",
    corrected="已更正",
    correction="本期為第{version}版，於{time}發布。",
    withdrawn="已撤回",
    withdrawal="本期已於{time}撤回。",
    nearby="其他各期",
    previous="上一期",
    next="下一期",
    permalink="永久連結",
    by_month="依月份瀏覽",
    colophon="引文著作權屬原發布者所有。",
)


def words_for(language: str) -> Words:
    return TRADITIONAL_CHINESE if language.lower().partition("-")[0] == "zh" else ENGLISH
