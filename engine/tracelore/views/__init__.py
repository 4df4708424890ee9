"""Timelines, trees and automata as data and SVG, for pages, notebooks and panels."""
