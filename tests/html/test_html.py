"""The HTML report and the flame graph's SVG. One file runs all, so each browser starts once."""
from page_baseline import Html, SvgInBrowser  # noqa: F401
from page_sharing import Accessibility, CommandLine, Written  # noqa: F401
from page_sharing import Sharing, SharingInFirefox  # noqa: F401
from page_source import SourceTab  # noqa: F401
from page_views import Page  # noqa: F401
from picture import Picture, PictureKeys, PictureKeysInFirefox  # noqa: F401
