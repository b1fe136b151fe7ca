// Our views, registered with the official renderer under the two catalog ids.

import { Catalog } from "@a2ui/web_core/v0_9";
import { BASIC_CATALOG, RICH_CATALOG } from "@/model/names";
import { ButtonView } from "./basic/button";
import { CheckBoxView, ChoicePickerView } from "./basic/choices";
import { DateTimeInputView } from "./basic/date-time";
import { SliderView, TextFieldView } from "./basic/fields";
import { IconView } from "./basic/icon";
import {
  CardView,
  ColumnViews,
  DividerView,
  ListViews,
  ModalView,
  RowViews,
  TabsView,
} from "./basic/layout";
import { AudioPlayerView, ImageView, VideoView } from "./basic/media";
import { TextView } from "./basic/text";
import { FUNCTIONS } from "./functions";
import { ChartView } from "./rich/chart-view";
import { CitationCardView, CodeBlockView, MetricCardView, TypographyView } from "./rich/content";
import { DataTableView } from "./rich/data-table";
import { STAND_INS } from "./stand-ins";

const BASIC = [
  AudioPlayerView,
  ButtonView,
  CardView,
  CheckBoxView,
  ChoicePickerView,
  ...ColumnViews,
  DateTimeInputView,
  DividerView,
  IconView,
  ImageView,
  ...ListViews,
  ModalView,
  ...RowViews,
  SliderView,
  TabsView,
  TextFieldView,
  TextView,
  VideoView,
];
const RICH = [
  ChartView,
  CitationCardView,
  CodeBlockView,
  DataTableView,
  MetricCardView,
  TypographyView,
];

export const CATALOGS = [
  new Catalog(BASIC_CATALOG, [...BASIC, ...STAND_INS], FUNCTIONS),
  new Catalog(RICH_CATALOG, [...BASIC, ...RICH, ...STAND_INS], FUNCTIONS),
];
